"""Reads filters as people write them, in English or Chinese, and words them back."""

import re
from typing import Any
from unicodedata import normalize

from config.errors import DaybriefError
from config.strings import say
from pipeline.text.terms import simplified
from storage.tables.briefings import Rule, RuleKind

LONGEST = 1000
_KINDS = {
    "news": r"news|新闻|资讯",
    "tutorial": r"tutorials?|教程",
    "opinion": r"opinions?|观点|评论",
    "discussion": r"discussions?|讨论",
    "repost": r"reposts?|转载",
}
_SCORE = r"(\d{0,3}\.\d{1,4}|\d{1,3}) ?(%?)"
_CAP = re.compile(
    r"(?:at most|max(?:imum)?|up to|no more than|limit|最多|至多|不超过|<=|≤) ?(\d{1,6})(?![.\d])"
    r"|(?<![.\d])(\d{1,6}) ?[条篇]以[内下]"
)
_ABOVE = re.compile(rf"(?:above|over|at least|高于|大于|超过|不低于|>=?|≥) ?{_SCORE}|{_SCORE} ?分?以上")
_HIGH_WEIGHT = re.compile(r"high(?:er)?[- ]?weight(?:ed)?|高权重")
_NONE = re.compile(r"\b(?:no|hide|without|exclude)\b|不要|不看|屏蔽|排除")
_ONLY = re.compile(r"\bonly\b|只看|只要|仅")
_PADDING = re.compile(
    r"\b(?:items?|articles?|stories|story|posts?|pieces?|from|feeds?|sources?|quality|score|with|of|an?|and|or|the"
    r"|all|everything|per|each|briefing|day)\b|质量分?|评分|分数|来自|订阅源?|信?源|来源|文章|所有|全部|每[期天]|[条篇的和与且类分]|[\W_]"
)


def read_filters(typed: str, chat_id: int, tag: str) -> list[Rule]:
    """One rule for each type named. A part that names no type adds to the part before it."""
    if len(typed) > LONGEST:
        raise DaybriefError("rules.too_long", most=LONGEST)
    text = re.sub(r"(?<=\b0)[,。](?=\d)", ".", simplified(normalize("NFKC", typed)).casefold())
    terms: dict[str, dict[str, Any]] = {}
    for clause in re.split(r"[;。\n]", text):
        kinds = [""]
        for part in filter(str.strip, clause.split(",")):
            named = [kind for kind, words in _KINDS.items() if re.search(words, part)]
            kinds, found = named or kinds, _terms(" ".join(part.split()))
            if named and _ONLY.search(part) and not found:
                for other in _KINDS.keys() - named:
                    terms.setdefault(other, {})["at_most"] = 0
            elif not found or (found.get("at_most") == 0 and kinds == [""]):
                raise DaybriefError("rules.not_a_filter", typed=part.strip()[:60])
            for kind in kinds if found else ():
                terms.setdefault(kind, {}).update(found)
    if not terms:
        raise DaybriefError("rules.not_a_filter", typed=typed[:60])
    return [
        Rule(chat_id=chat_id, kind=RuleKind.FILTER, tag=tag, article_kind=kind, **found)
        for kind, found in sorted(terms.items())
    ]


def _terms(part: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if cap := _CAP.search(part):
        found["at_most"], part = int(cap[1] or cap[2]), part.replace(cap[0], " ")
    if above := _ABOVE.search(part):
        quality = float(above[1] or above[3]) / (100 if above[2] or above[4] else 1)
        if quality >= 1:
            raise DaybriefError("rules.not_a_quality", typed=above[0])
        found["above"], part = quality, part.replace(above[0], " ")
    if _HIGH_WEIGHT.search(part):
        found["high_weight"] = True
    if _NONE.search(part):
        if found:  # "No news above 0.6" is the opposite of what a filter can say.
            raise DaybriefError("rules.not_a_filter", typed=_NONE.findall(part)[0])
        found["at_most"] = 0
    for known in (_HIGH_WEIGHT, _NONE, _ONLY, "|".join(_KINDS.values()), _PADDING):
        part = re.sub(known, " ", part)
    if part.strip():
        raise DaybriefError("rules.not_a_filter", typed=" ".join(part.split())[:60])
    return found


def describe(rule: Rule, language: str) -> str:
    text = say(language, "rules.story", title=rule.words) if rule.article_id else rule.words
    if rule.kind == RuleKind.FILTER:
        terms = {
            "above": rule.above is not None,
            "at_most": bool(rule.at_most),
            "none": rule.at_most == 0,
            "high_weight": rule.high_weight,
        }
        said = [
            say(language, f"rules.term_{n}", above=rule.above, most=rule.at_most) for n in terms if terms[n]
        ]
        kind = say(language, f"rules.kind_{rule.article_kind or 'any'}")
        text = say(language, "rules.filter", kind=kind, terms=say(language, "news.comma").join(said))
    if rule.tag:
        text = say(language, "rules.in_tag", text=text, tag=rule.tag)
    return say(language, "rules.with_alerts", text=text) if rule.alerts else text
