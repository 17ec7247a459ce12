"""The few words and names that an article is about."""

import re
from collections import Counter

from pipeline.labels.text_sample import TextSample
from pipeline.text.prose import past_dateline
from pipeline.text.terms import STOP_WORDS

MOST = 6
_WORD = r"[^\W\d_][\w+#]*(?:[-.][^\W_]+)*"
_WORDS = re.compile(_WORD)
_NAME = re.compile(r"[A-Z][\w-]+(?: [A-Z][\w-]+){1,2}")
_NOUN_TAGS = ("n", "vn", "j", "eng")
_COMMON = """
    after again against all amid among around back before best between both can cannot come day days did
    didn does doesn don down during each even ever every first get gets go going good got however isn just
    know last like ll look made make makes many may might more most much must need new news next no not now
    off old once one only other out over own part people per re really report said same say says see set
    since still take takes tell thing things think three through time today told two under until up updated
    upon us use used using ve via want way week well went who without won work year years yet monday tuesday
    wednesday thursday friday saturday sunday
    记者 通讯员 编辑 消息 报道 新闻 工作 情况 问题 方面 时间 活动 相关 有关 进行 发展 人员 部分 内容
    方式 过程 大家 时候 原因 中新网 中新社 新华社 本报 日电 日讯 图片 视频 来源 责任编辑 事情 东西 地方
    结果 建设 服务
"""
_VAGUE = STOP_WORDS | frozenset(_COMMON.split())


def keywords_of(sample: TextSample) -> list[str]:
    """Words that the headline and the opening share come first, and names before common nouns."""
    scores = _chinese(sample) if sample.chinese else _english(sample)
    chosen: list[str] = []
    for word, score in scores.most_common(3 * MOST):
        if score == 1 or len(chosen) == MOST:
            break
        if not any(_overlap(word.lower(), other.lower()) for other in chosen):
            chosen.append(word)
    return chosen


def _english(sample: TextSample) -> Counter[str]:
    opening = sample.opening[:500]
    in_text = _WORDS.findall(opening)
    lower = set(filter(str.islower, in_text))
    scores = Counter(word.lower() if word.lower() in lower else word for word in in_text)
    for word in _WORDS.findall(sample.title):
        # A headline may capitalise every word, so the text decides what is a name.
        scores[word.lower() if word.lower() in lower else word] += 2
    for name in set(_NAME.findall(opening)):
        parts = name.split()
        if not any(part.lower() in _VAGUE or part in lower for part in parts):
            scores[name] = max(scores[part] for part in parts) + (scores[parts[-1]] > 1)
    return Counter({w: n for w, n in scores.items() if n > 1 and _telling(w)})


def _chinese(sample: TextSample) -> Counter[str]:
    import rjieba  # Its dictionary takes a tenth of a second to load.

    scores: Counter[str] = Counter()
    for text, weight in ((sample.title, 2), (sample.opening[:200], 1)):
        for word, tag in rjieba.tag(text[past_dateline(text, 0, len(text)) :]):
            if len(word) > 1 and (tag.startswith(_NOUN_TAGS) or (tag == "x" and word.isalpha())):
                scores[word] += weight
    return Counter({word: score for word, score in scores.items() if _telling(word)})


def _telling(word: str) -> bool:
    return (len(word) > 1 and word.lower() not in _VAGUE) or word in ("US", "WHO")


def _overlap(one: str, other: str) -> bool:
    if not one.isascii():
        return one in other or other in one
    return one.rstrip("s") == other.rstrip("s") or not set(one.split()).isdisjoint(other.split())
