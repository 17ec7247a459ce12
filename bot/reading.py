"""Reads what a person typed: a command and its options, a quote, a greeting or mere courtesy."""

import re
from collections.abc import Collection
from unicodedata import normalize

from bot.commands.spec import Option
from config.errors import DaybriefError

MAX_CHARACTERS = 500_000

_COMMAND = re.compile(
    r"\s*[/／]([A-Za-zＡ-Ｚａ-ｚ][A-Za-zＡ-Ｚａ-ｚ_-]*+)(?:@\w+)?(?![/.])[:：]?\s*(.*)", re.DOTALL
)
# Phones turn two hyphens into a dash, and straight quotes into curly ones.
_OPTION = re.compile(r"(?<!\S)(?:--|—|–|－－)([A-Za-z][\w-]*)")
_VALUE = re.compile(r"""(?:=|\s+)(?:["“]([^"“”]*)["”]|'([^']*)'|(?!--)(\S+))""")
_COURTESY = re.compile(
    r"(?:thanks?|thank|you|thx|ty|tks|cheers|ok|okay|k|cool|nice|great|good|perfect|awesome|wow|lol|(?:ha)++"
    r"|gotit|noted|alot|somuch|verymuch|many|bot"
    r"|谢谢你?您?|謝謝|多谢|感谢|谢了|好的?|收到|明白了?|知道了|懂了|不错|太?棒了?|赞|辛苦了|哈|嗯|哦|啦|啊|666)++"
)
_GREETING = re.compile(r"(?:hi|hello|hey|help|menu|你好|您好|嗨|在吗|帮助|幫助|菜单)(?: there)?\W*|[?？]")


def split_command(text: str) -> tuple[str, str] | None:
    """The name and the rest, if it is a command."""
    found = _COMMAND.fullmatch(text)
    return found and (normalize("NFKC", found[1]).lower().replace("_", "-"), found[2].strip())


def split_options(text: str, known: Collection[Option]) -> tuple[str, dict[str, str | bool]]:
    """Takes out the known options. Anything else that has dashes is ordinary text."""
    by_name = {option.name: option for option in known}
    options: dict[str, str | bool] = {}
    kept, position = [], 0
    for found in _OPTION.finditer(text):
        option = by_name.get(found[1].lower().replace("_", "-"))
        if option is None or found.start() < position:
            continue
        kept.append(text[position : found.start()])
        if option.flag:
            options[option.name], position = True, found.end()
        elif value := _VALUE.match(text, found.end()):
            options[option.name], position = value[1] or value[2] or value[3] or "", value.end()
        else:
            raise DaybriefError("chats.option_needs_value", name=option.name)
    return " ".join(part.strip() for part in [*kept, text[position:]] if part.strip()), options


def split_quote(text: str) -> tuple[str, str]:
    """The lines that start with ">", and the others."""
    lines = [line.strip() for line in text.splitlines()]
    quoted = [line.lstrip(">＞ ") for line in lines if line.startswith((">", "＞"))]
    return "\n".join(quoted), "\n".join(line for line in lines if not line.startswith((">", "＞"))).strip()


def is_greeting(text: str) -> bool:
    return bool(_GREETING.fullmatch(text.strip().lower()))


def is_question(text: str) -> bool:
    return text.rstrip().endswith(("?", "？"))


def is_courtesy(text: str) -> bool:
    """Thanks, an emoji or the like, which calls for no answer."""
    plain = normalize("NFKC", text).lower().strip()
    if len(plain) > 200 or "?" in plain:
        return False
    # The first two are Discord's emoji.
    letters = re.sub(r"<a?:\w+:\d+>|:[a-z_]+:|\+1(?!\d)|[\W_]", "", plain)
    return not letters or bool(_COURTESY.fullmatch(letters))
