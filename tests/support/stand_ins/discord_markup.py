"""Discord's reading of a message: its markdown, its pings, and its limits."""

import re

from tests.support.screen import Key, Link, Shown

SUPPRESS_EMBEDS, EPHEMERAL, SILENT = 1 << 2, 1 << 6, 1 << 12
MAX_BYTES = 10_170  # Undocumented, and measured in discord-api-docs 8554.
MARKUP = re.compile(
    r"\\(?P<escaped>[^0-9A-Za-z\s])"
    r"|(?P<fence>`+)(?P<code>[\s\S]*?[^`])(?P=fence)(?!`)"
    r"|\[(?P<label>(?:\[[^\[\]]*\]|[^\[\]]|\](?=[^\[]*\]))*)\]\(<?(?P<target>https?://[^\s()<>]+)>?\)"
    r"|<(?P<quiet>[^\s:<>]+:/[^\s<>]+)>"
    r"|(?P<bare>https?://[^\s<]+[^<.,:;\"')\]\s])"
    r"|(?P<mention>@everyone|@here|<(?:@[!&]?|#)\d+>)"
    r"|(?P<command></[\w -]+:\d+>)"
    r"|(?P<widget><t:\d+(?::\w)?>|<a?:\w+:\d+>|:(?:smile|fire|100|\+1):)"
    r"|\|\|(?P<spoiler>[\s\S]+?)\|\|"
    r"|\*\*(?P<bold>(?:\\[\s\S]|[^\\])+?)\*\*(?!\*)"
    r"|\*(?=\S)(?P<italic>(?:\\[\s\S]|[^\\*])+?)(?<=\S)\*(?!\*)"
    r"|(?P<mark>__|~~|\b_)(?P<marked>(?:\\[\s\S]|[^\\])+?)(?P=mark)"
    r"|(?P<opener>(?:(?<=\n)|\A) *(?:#{1,3}|-#|>|>>>|[-*]|\d+\.) +)"
)


class Refusal(Exception):
    def __init__(self, status, code, message, **details):
        self.status, self.code, self.message, self.details = status, code, message, details


class BrokenRule(Refusal):
    """A refusal that a correct bot never earns."""

    def __init__(self, message, code=50035, status=400):
        super().__init__(status, code, message)


def require(holds, rule):
    if not holds:
        raise BrokenRule(f"Invalid Form Body: {rule}")


def read_markdown(markup, shown, embedded):
    """The text that readers see. What is live in it is added to `shown`."""

    def inline(text):
        return read_markdown("\0" + text, shown, embedded)[1:]  # It opens no line, so no list.

    def read(match):
        found = {name: text for name, text in match.groupdict().items() if text is not None}
        if "target" in found:
            # Discord obeys marks in a link's text but no escapes, and makes no link of text like a URL.
            if re.search(r"https?://\w\w", found["label"]) or not found["label"].strip():
                return match[0]
            label = inline(found["label"].replace("\\", "\\\\"))
            shown.links.append(Link(label, found["target"]))
            shown.previews |= not embedded and "(<" not in match[0]
            return label
        if url := found.get("quiet") or found.get("bare"):
            shown.links.append(Link(url, url))
            shown.previews |= not embedded and "bare" in found
            return url
        if "spoiler" in found:
            shown.folded.append(text := read_markdown(found["spoiler"], shown, embedded))
            return text
        if inner := found.get("bold") or found.get("italic") or found.get("marked"):
            return inline(inner)
        shown.mentions += [match[0]] if "mention" in found else []
        shown.commands += [match[0]] if "command" in found else []
        return found.get("escaped") or found.get("code") or found.get("mention", "")

    return MARKUP.sub(read, markup)


def read_buttons(rows):
    require(len(rows) <= 5 and all(0 < len(row["components"]) <= 5 for row in rows), "5 rows of 5 buttons")
    keys = [
        Key(key.get("label", ""), key.get("custom_id"), key.get("url"))
        for row in rows
        for key in row["components"]
    ]
    ids = [key.data for key in keys if key.data]
    require(len(set(ids)) == len(ids), "custom_id cannot be duplicated")
    for key in keys:
        require(key.label.strip() and len(key.label) <= 80, "label takes 1 to 80 characters")
        require(len(key.data or "") <= 100 and len(key.url or "") <= 512, "custom_id or url is too long")
    return keys


def read_embeds(embeds):
    pieces = []
    for embed in embeds:
        require(len(embed.get("fields", [])) <= 25, "25 fields")
        limited = [(embed.get("title"), 256), (embed.get("description"), 4096)]
        for field in embed.get("fields", []):
            limited += [(field["name"], 256), (field["value"], 1024)]
        limited.append((embed.get("footer", {}).get("text"), 2048))
        require(all(len(text or "") <= limit for text, limit in limited), "part of an embed is too long")
        require(any((text or "").strip() for text, _ in limited), "an embed is empty")
        pieces += [text for text, _ in limited if text]
    require(len(embeds) <= 10 and sum(map(len, pieces)) <= 6000, "embeds exceed 6000 characters or 10")
    return pieces


def size_in_bytes(body):
    keys = [key for row in body.get("components") or [] for key in row["components"]]
    texts = [body.get("content") or "", *read_embeds(body.get("embeds") or [])]
    return len("".join(texts + [key.get("label", "") + key.get("custom_id", "") for key in keys]).encode())


def read_message(id, body, file=None):
    content, flags = body.get("content") or "", body.get("flags") or 0
    require(len(content) <= 2000, "content must be 2000 or fewer in length")
    require(len(str(body.get("nonce", ""))) <= 25, "nonce must be 25 or fewer in length")
    require(
        body.get("allowed_mentions", {}).get("parse") == [], "(the stand-in's own rule) pings are left on"
    )
    boxed = read_embeds(body.get("embeds") or [])
    if size_in_bytes(body) > MAX_BYTES:
        raise BrokenRule("500: Internal Server Error", 0, 500)
    if not (content.strip() or boxed or file):
        raise BrokenRule("Cannot send an empty message", 50006)
    shown = Shown(id, "", buttons=read_buttons(body.get("components") or []), file=file, request=body)
    texts = [read_markdown(content, shown, embedded=False)] if content else []
    texts += [] if flags & SUPPRESS_EMBEDS else [read_markdown(text, shown, embedded=True) for text in boxed]
    shown.text = "\n\n".join(texts)
    shown.silent = bool(flags & SILENT)
    shown.previews &= not flags & SUPPRESS_EMBEDS
    shown.reply_to = int(body.get("message_reference", {}).get("message_id", 0)) or None
    return shown


def check_commands(commands):
    require(
        len(commands) <= 100 and len({c["name"] for c in commands}) == len(commands), "100 distinct commands"
    )
    for command in (command for command in commands if command.get("type", 1) == 1):
        options = command.get("options", [])
        entries = [command, *options]
        require(len({option["name"] for option in options}) == len(options) <= 25, "25 distinct options")
        for entry in entries:
            require(re.fullmatch(r"[-\w]{1,32}", entry["name"]) and entry["name"].islower(), entry["name"])
            texts = [entry["description"], *entry.get("description_localizations", {}).values()]
            require(all(0 < len(text) <= 100 for text in texts), f"the description of {entry['name']}")
            require(not entry.get("autocomplete") or entry["type"] == 3, "autocomplete is for strings")
        require(
            sum(len(entry["name"] + entry["description"]) for entry in entries) <= 8000, "a command's size"
        )
