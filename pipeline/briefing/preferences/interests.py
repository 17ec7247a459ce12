"""Reads interests as people write them, such as "only AI, no funding rounds", into subjects."""

import re
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from unicodedata import normalize

import rjieba

from config.strings import say
from pipeline.text.terms import simplified


class Stance(StrEnum):
    MORE = "more"
    ONLY = "only"
    LESS = "less"
    NONE = "none"


@dataclass(frozen=True)
class Interest:
    subject: str
    stance: Stance

    @property
    def is_wanted(self) -> bool:
        return self.stance in (Stance.MORE, Stance.ONLY)


# Only the grammar is read here: the few words that negate, limit and join. The embedder reads the subjects.
_MARKERS = {
    Stance.NONE: r"\b(?:no(?: more)?|not|never|nothing|without|except|skip|hide|exclude|avoid|hate"
    r"|\w+n['’]t|dont)(?![\w-])|不(?:要|看|想|喜欢|关心|关注|感兴趣|含|包括)|没有?兴趣|^别|排除|屏蔽|除了|除外|讨厌",
    Stance.LESS: r"\b(?:less|fewer)\b|少(?:一?[点些]|看|推荐?|来点)",
    Stance.ONLY: r"\b(?:only|just)\b|只(?:要|看|想|对|关注|关心)?|仅限?",
    Stance.MORE: r"\b(?:more|mostly|mainly|especially|like|love|want|prefer|interested)\b"
    r"|多(?:一?[点些]|看|推荐?|来点)|喜欢|关注|关心|感兴趣|想看",
}
_ANY_MARKER = re.compile(
    rf"(?:{'|'.join(_MARKERS.values())})(?:再|给我?|推荐|推送|推(?![特理])|看)*", re.IGNORECASE
)
_CLAUSE = re.compile(
    r"[;。!\n]|\.(?!\w)|\bbut\b|但是?|不过|(?=\b(?:except|without)\b)|(?<=\w)(?= no )", re.IGNORECASE
)
_ITEM = re.compile(r"[、/]|\b(?:and|or|nor)\b", re.IGNORECASE)
# These count only as whole words, since they are also parts of others, such as 对冲 and 和平.
_CHINESE = dict.fromkeys(("和", "或", "或者", "及", "以及", "还有"), "、") | dict.fromkeys(
    ("我", "我们", "请", "对", "跟", "关于", "都", "也"), ""
)
_PADDING = re.compile(
    r"^(?:\W|(?:i['’][md]|i|am|do|really|also|please|show|send|give|me|to|see|care|about|on|in|of|the|any"
    r"|anything|everything|related|news|stories)\b(?!-))+"
    r"|(?:[^\w+#]|\b(?:please|related|news|stories|stuff)|相关|有关|方面|之类|的|新闻|内容|资讯|消息|都?要|[了吧])+$",
    re.IGNORECASE,
)


def read_interests(typed: str) -> list[Interest]:
    """An item of a list takes the stance of the item before it, unless it has its own."""
    text = re.sub(r"(?i)\bnothing but\b", "only", simplified(normalize("NFKC", typed)))
    # A conjunction has a word on each side: 碳中和 is cut into 碳中 and 和.
    words = pairwise([*rjieba.cut(text), ""])
    text = "".join(_CHINESE.get(word, word) if after[:1].isalnum() else word for word, after in words)
    found: dict[str, Interest] = {}
    for clause in _CLAUSE.split(text):
        stance = Stance.MORE
        for part in clause.split(","):
            # "对体育和娱乐不感兴趣" ends with the word that governs the whole list.
            items = [item.strip() for item in _ITEM.split(part)]
            if (last := _ANY_MARKER.search(items[-1])) and last.end() == len(items[-1]):
                stance = _stance(items[-1]) or stance
            for item in items:
                stance = _stance(item) or stance
                if subject := " ".join(_PADDING.sub("", _ANY_MARKER.sub(" ", item)).split()):
                    found[subject.casefold()] = Interest(subject, stance)
    return list(found.values())


def _stance(item: str) -> Stance | None:
    return next((stance for stance, words in _MARKERS.items() if re.search(words, item, re.IGNORECASE)), None)


def describe_interests(interests: list[Interest], language: str) -> str:
    """How they were understood, so that a misreading shows."""
    comma = say(language, "news.comma")
    subjects = {stance: comma.join(i.subject for i in interests if i.stance == stance) for stance in Stance}
    said = (say(language, f"rules.stance_{stance}", subjects=s) for stance, s in subjects.items() if s)
    return say(language, "news.semicolon").join(said)
