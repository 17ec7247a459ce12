"""Telegram's reading of a message: its HTML, the text it links by itself, and its limits."""

import re
from dataclasses import dataclass

from tests.support.screen import Key, Link, Shown

TAGS = {
    "b": "bold",
    "i": "italic",
    "u": "underline",
    "s": "strikethrough",
    "a": "text_link",
    "code": "code",
    "pre": "pre",
    "tg-spoiler": "spoiler",
    "blockquote": "blockquote",
}
TAG = re.compile(r'<(/?)([a-z-]+)(?: href="([^"]*)"|( expandable))?>')
ESCAPE = re.compile(r"&(?:(lt|gt|amp|quot)|#(\d+)|#x([0-9a-fA-F]+));")
NAMED = {"lt": "<", "gt": ">", "amp": "&", "quot": '"'}
AUTOMATIC = re.compile(
    r"(?P<email>(?<![\w.+-])[\w.+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)+)"
    r"|(?P<url>(?:https?|tg)://\w[^\s<>]*|(?<![\w.-])(?:[a-z0-9-]+\.)+(?:com|org|net|io|cn|me|ai)\b(?:/[^\s<>]*)?)"
    r"|(?P<mention>(?<!\w)@[a-z0-9_]{2,32}\b)"
    r"|(?P<bot_command>(?<![\w/<>])/[a-z0-9_]{1,64}(?:@[a-z0-9_]{3,32})?(?![\w/<>]))"
    r"|(?P<hashtag>(?<!\w)#\w*[^\W\d]\w*)"
    r"|(?P<cashtag>(?<![\w$])\$(?-i:[A-Z]{1,8})\b)",
    re.IGNORECASE,
)
MAX_ENTITIES = 100


class Refusal(Exception):
    def __init__(self, code, description, **parameters):
        self.code, self.description, self.parameters = code, description, parameters


class BrokenRule(Refusal):
    """A refusal that a correct bot never earns."""

    def __init__(self, description):
        super().__init__(400, f"Bad Request: {description}")


@dataclass
class Entity:
    type: str
    start: int
    end: int
    url: str | None = None

    def as_json(self, text):
        entity = {"type": self.type, "offset": utf16(text[: self.start]), "length": utf16(self.of(text))}
        return entity | ({"url": self.url} if self.url else {})

    def of(self, text):
        return text[self.start : self.end]


def utf16(text):
    return len(text.encode("utf-16-le")) // 2


def unescape(text):
    return ESCAPE.sub(lambda m: NAMED[m[1]] if m[1] else chr(int(m[2]) if m[2] else int(m[3], 16)), text)


def parse_html(markup):
    text, entities, opened, position = "", [], [], 0
    while (start := markup.find("<", position)) >= 0:
        text += unescape(markup[position:start])
        tag = TAG.match(markup, start)
        if not tag or tag[2] not in TAGS:
            raise BrokenRule(f"can't parse entities: Unsupported start tag at byte offset {start}")
        position = tag.end()
        if not tag[1]:
            kind = "expandable_blockquote" if tag[4] else TAGS[tag[2]]
            if tag[2] in {"a", "blockquote"} and any(name == tag[2] for name, _ in opened):
                raise BrokenRule(f"can't parse entities: {tag[2]} cannot be nested")
            opened.append((tag[2], Entity(kind, len(text), 0, unescape(tag[3] or "") or None)))
        elif not opened or opened[-1][0] != tag[2]:
            raise BrokenRule(f"can't parse entities: Unmatched end tag at byte offset {start}")
        else:
            entity = opened.pop()[1]
            entity.end = len(text)
            good_link = re.fullmatch(r"(https?|tg)://[^\s/]+\S*", entity.url or "", re.IGNORECASE)
            if entity.of(text).strip() and (entity.type != "text_link" or good_link):
                entities.append(entity)
    if opened:
        raise BrokenRule(
            f"can't parse entities: Can't find end tag corresponding to start tag {opened[-1][0]}"
        )
    return text + unescape(markup[position:]), entities


def automatic_entities(text, given=()):
    covered = [entity for entity in given if entity.type in {"code", "pre", "text_link"}]
    return [
        Entity(match.lastgroup, *match.span())
        for match in AUTOMATIC.finditer(text)
        if not any(entity.start < match.end() and match.start() < entity.end for entity in covered)
    ]


def read_text(markup, parse_mode, limit):
    """The text and entities that readers get. Entities past the hundredth vanish without an error."""
    if len(markup.encode()) > 32768:
        raise BrokenRule("text is too long")
    if parse_mode not in (None, "HTML"):
        raise BrokenRule("unsupported parse_mode")
    text, entities = parse_html(markup) if parse_mode else (markup, [])
    if len(text) > limit:
        raise BrokenRule("message is too long" if limit == 4096 else "message caption is too long")
    if entities and len(markup) > 9500:
        raise BrokenRule("ENTITIES_TOO_LONG")
    entities += automatic_entities(text, entities)
    return text, sorted(entities, key=lambda entity: (entity.start, -entity.end))[:MAX_ENTITIES]


def read_keyboard(markup):
    rows = (markup or {}).get("inline_keyboard", [])
    keys = [Key(key["text"], key.get("callback_data"), key.get("url")) for row in rows for key in row]
    if len(keys) > 100 or any(len(row) > 8 for row in rows):
        raise BrokenRule("reply markup is too long")
    for key in keys:
        if not key.label.strip() or (key.data is None) == (key.url is None):
            raise BrokenRule("can't parse inline keyboard button")
        if key.data is not None and not 1 <= len(key.data.encode()) <= 64:
            raise BrokenRule("BUTTON_DATA_INVALID")
        if key.url is not None and not re.match(r"(https?|tg)://\S+$", key.url):
            raise BrokenRule("BUTTON_URL_INVALID")
    return keys


def read_message(id, parameters, file=None):
    """A send or an edit as it is shown, and its entities."""
    markup = parameters.get("caption" if file else "text", "")
    text, entities = read_text(markup, parameters.get("parse_mode"), 1024 if file else 4096)
    if not file and not text.strip():
        raise BrokenRule("message text is empty")

    def pieces(*types):
        return [entity.of(text) for entity in entities if entity.type in types]

    links = [Link(e.of(text), e.url or e.of(text)) for e in entities if e.type in {"text_link", "url"}]
    shown = Shown(
        id,
        text,
        links=links,
        buttons=read_keyboard(parameters.get("reply_markup")),
        file=file,
        folded=pieces("expandable_blockquote", "spoiler"),
        mentions=pieces("mention") + [link.url for link in links if link.url.startswith("tg://user")],
        commands=pieces("bot_command"),
        silent=parameters.get("disable_notification", False),
        previews=bool(links)
        and not file
        and not parameters.get("link_preview_options", {}).get("is_disabled"),
        reply_to=parameters.get("reply_parameters", {}).get("message_id"),
        request=parameters,
    )
    return shown, entities
