"""Reads what a person typed: a command and its options, a quote, a greeting or mere courtesy."""

import re
from collections.abc import Collection
from unicodedata import normalize

from bot.commands.spec import Option
from bot.messages.incoming import Incoming
from config.errors import DaybriefError

MAX_CHARACTERS = 500_000

_COMMAND = re.compile(
    r"\s*[/／]([A-Za-zＡ-Ｚａ-ｚ][A-Za-zＡ-Ｚａ-ｚ_-]*+|[一-鿿]++)(?:@\w+)?(?![/.])[:：]?\s*(.*)", re.DOTALL
)
# Phones turn two hyphens into a dash, and straight quotes into curly ones.
_OPTION = re.compile(r"(?<!\S)(?:--|—|–|－－)([A-Za-z][\w-]*)")
_VALUE = re.compile(r"""(?:=|\s+)(?:["“]([^"“”]*)["”]|'([^']*)'|(?!--)(\S+))""")
_PLEASANTRY = re.compile(
    r"\b(?:thanks?|thankyou|thx|ty|tks|cheers|appreciated?|ok|okay|kk?|alright|yes|yep|sure|agreed?|noted"
    r"|got it|i see|understood|cool|nice|great|good|perfect|awesome|interesting|helps|helped|helpful|useful"
    r"|wow|lol|(?:ha)+|bye|666+)\b"
    r"|谢谢|謝謝|多谢|感谢|谢了|好|收到|明白|知道了|了解|懂了|不错|棒|赞|厉害|有用|有帮助|辛苦|是的|对的|可以"
    r"|没问题|早安|晚安|早上好|哈|嗯|哦",
    re.ASCII,
)
# These may stand beside a pleasantry. Alone, or with any other word, they are a question.
_PADDING = re.compile(
    r"\b(?:i|you|it|that|this|s|is|was|an?|the|one|lot|so|very|really|much|many|for|with|and|bot"
    r"|sharing|info|answer|morning|night|job|work)\b|非常|分享|[你您的了太很真啦啊呀吧]",
    re.ASCII,
)
_GREETING = re.compile(r"(?:hi|hello|hey|help|menu|[你您]好啊?|嗨|在吗|[帮幫]助|菜单)(?: there)?\W*|[?？]")
_CANCELLING = re.compile(r"[/／]?(?:cancel|never ?mind|取消|算了|不用了)\W*")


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


def is_cancelling(text: str) -> bool:
    return bool(_CANCELLING.fullmatch(text.strip().lower()))


def is_question(text: str) -> bool:
    return text.rstrip().endswith(("?", "？"))


def is_only_courtesy(incoming: Incoming) -> bool:
    is_bare_quote = incoming.quote and not incoming.text.strip()
    said_more = incoming.trouble or incoming.uploads or incoming.options or is_bare_quote
    return not said_more and is_courtesy(incoming.text)


def is_courtesy(text: str) -> bool:
    """Thanks, an emoji or the like, which calls for no answer."""
    if len(text) > 200 or "?" in (plain := normalize("NFKC", text).lower()):
        return False
    if split_command(plain) or is_greeting(plain) or plain.startswith(("is ", "was ")):
        return False
    # The first two are Discord's emoji.
    words = re.sub(r"<a?:\w+:\d+>|:[a-z_]+:|\+1(?!\d)|[\W_]", " ", plain).strip()
    rest, pleasantries = _PLEASANTRY.subn(" ", words)
    return not words or bool(pleasantries and not _PADDING.sub("", rest).strip())
