"""An article's keywords, type and quality, and whether it is junk, from its own words."""

import math
import re
from dataclasses import dataclass

from pipeline.labels.article_type import Kind, is_roundup, kind_of
from pipeline.labels.junk import Junk, junk_of
from pipeline.labels.keywords import keywords_of
from pipeline.labels.text_sample import TextSample, sample_of

_BAIT = re.compile(
    r"you won.t believe|will (?:shock|blow your)|one weird|jaw-dropping|must[- ]see|goes viral|!!"
    r"|震惊|震驚|惊呆|炸裂|速看|必看|太[^，。]{1,3}了|万万没想到|看不下去|沸腾|紧急提醒|注意了"
)
# The stock phrases of a press office, which fill space and report nothing.
_PUFFERY = re.compile(
    r"为进一步|为深入|为切实|深入推进|切实|扎实|贯彻落实|此次活动|本次活动|下一步|纷纷表示|获得感|营造"
    r"|主题活动|宣传活动|好评|thrilled to|excited to announce|proud to announce|industry-leading|world-class"
    r"|best-in-class|cutting-edge"
)
_EVIDENCE = re.compile(r"said|according to|study|data|report|because|表示|数据|研究|报告|报道|分析|因为|原因")


@dataclass(frozen=True)
class Labels:
    keywords: list[str]
    kind: Kind
    quality: float  # 0 to 1: a bare headline has about 0.3, a short report 0.55 and a full piece 0.8.
    junk: Junk | None
    roundup: bool  # It covers several events, so it belongs to none of their stories.


def classify(title: str, text: str) -> Labels:
    sample = sample_of(title, text)
    junk, kind = junk_of(sample), kind_of(sample)
    quality = _quality(sample, kind) * (0.3 if junk else 1)
    return Labels(keywords_of(sample), kind, round(quality, 2), junk, is_roundup(sample))


def _quality(sample: TextSample, kind: Kind) -> float:
    """Mostly how much there is to read; evidence raises it, while bait, shouting and puffery lower it."""
    substance = min(1.0, math.log1p(sample.words / 80) / math.log1p(12))
    evidence = min(len(set(_EVIDENCE.findall(sample.body))), 3) + (kind == "tutorial") * 2
    shouts = sample.body.count("!") + sample.body.count("！")
    quality = (
        0.3
        + 0.5 * substance
        + 0.04 * evidence
        - 0.12 * bool(_BAIT.search(sample.headline))
        - 0.02 * min(max(shouts - 1, 0), 5)
        - 0.04 * min(len(set(_PUFFERY.findall(sample.body))), 5)
        - 0.08 * (kind == "repost")
    )
    return min(1.0, max(0.05, quality))
