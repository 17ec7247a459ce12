"""Tells reporting from arguing and teaching by the way that an article is written."""

import math
import re
from functools import cache
from importlib.resources import files
from json import loads
from typing import Literal

from pipeline.labels.phrases import Phrases
from pipeline.labels.text_sample import TextSample

Manner = Literal["news", "opinion", "tutorial"]

_TUTORIAL_BODY = Phrases(
    r"(?:this|the following) (?:tutorial|guide|walkthrough|snippet|code|command|example)|step (?:\d|one|two)"
    r"|you(?:'ll| will)? need|you (?:can|should|want to|might|may)|let's"
    r"|(?:first|next|then|finally|now), (?:you|we|open|create|add|run|install)"
    r"|(?:pip|npm|apt|brew|cargo) install|sudo|make sure|here's how"
    r"|(?:i'll|we'll|i will|we will) (?:show|use|walk|create|build)|how to|install|configure|function|method"
    r"|api|code|file|(?:import|def|const|var) \w+",
    r"第[一二三]步|步骤|首先|接下来|安装|配置|命令|代码|示例|如下|即可|打开|运行|输入|函数|参数"
    r"|本文(?:将|介绍)|教程|方法[一二]|注意事项",
)
_OPINION_BODY = Phrases(
    r"i (?:think|believe|suspect|feel|guess|hope|love|hate|wish|don't|doubt|would)|i'm|i've|i'd"
    r"|in my (?:opinion|view|experience)|seems|frankly|honestly|of course|perhaps|probably|ought to"
    r"|we (?:must|should|need)|should|opinion (?:contributor|columnist)|(?:opinions?|views) expressed"
    r"|the (?:truth|problem|point) is|maybe|actually|simply",
    r"笔者|我认为|我觉得|在我看来|说到底|归根结底|不妨|理应|应当|显然|无疑|与其|试问|难道|何尝|恐怕"
    r"|值得(?:深思|反思|警惕)|诚然|毕竟|其实|绝不能|不得不说|本质[上是]|更[要应]",
)
_NEWS_BODY = Phrases(
    r"said|says|told|announced|according to|reported|(?:mon|tues|wednes|thurs|fri|satur|sun)day|officials?"
    r"|police|spokes\w+",
    r"记者|日电|日讯|日消息|通讯员|表示|获悉|据悉|据了解|报道|当地时间|宣布|通报|介绍，|召开|举行",
)
_RELEASE = Phrases(
    r"announcing|introducing|released?|now available|changes to|v?\d+\.\d+", r"发布|推出|上线|更新"
)
_QUOTATION = re.compile(r'["“][^"“”]*["”]')
_ASKS = re.compile(r"^(?:why|how|what|the|my|on) |\b(?:you|your|i|we|should)\b|[?？]|为什么|为何|怎么")
_HABITS = {
    name: (frozenset(english.split()), re.compile(chinese))
    for name, english, chinese in (
        ("myself", "i i'm i've i'd i'll my me", r"我(?![国省市们院局校区])"),
        ("ourselves", "we our us we're let's", r"我们|咱们?|大家"),
        ("yourself", "you your you're you'll yourself", r"[你您]"),
        (
            "weighing",
            "but not if even just so because really very why don't isn't doesn't it's that's",
            r"[但却就也才呢吧吗]|不是|因为|如果|所以",
        ),
        ("urging", "should must need needs ought can't cannot would", r"[要应]|必须|不能"),
        ("present", "is are be can this", r"是|可以"),
        ("past", "was were had he she his her", r"[他她]|[0-9][月日]"),
    )
}


def reporting(sample: TextSample) -> int:
    """How many of a reporter's habits it shows: datelines, days and attribution."""
    return _NEWS_BODY.in_body(sample)


def style_of(sample: TextSample) -> dict[str, float]:
    # The people that a report quotes have views and give advice; that does not make the report either.
    own = sample._replace(body=_QUOTATION.sub("", sample.body))
    if sample.chinese:
        size = len(own.body) * 3 // 5
        counts = {name: len(pattern.findall(own.body)) for name, (_, pattern) in _HABITS.items()}
    else:
        words = own.body.split()
        size = len(words)
        counts = {name: sum(map(known.__contains__, words)) for name, (known, _) in _HABITS.items()}
    return {name: math.sqrt(100 * count / (size + 40)) for name, count in counts.items()} | {
        "constant": 1.0,
        "chinese": sample.chinese,
        "length": math.log1p(sample.words) / 2,
        "reporting": min(reporting(sample), 3),
        "teaching": math.sqrt(_TUTORIAL_BODY.in_body(own)),
        "arguing": math.sqrt(_OPINION_BODY.in_body(own)),
        "code": math.log1p(sample.code),
        "release": _RELEASE.in_headline(sample),
        "asks": bool(_ASKS.search(sample.headline)),
        "questions": min(own.body.count("?") + own.body.count("？"), 2),
    }


def likeliest(style: dict[str, float]) -> Manner:
    fitted = weights()
    return max(fitted, key=lambda manner: sum(w * style[name] for name, w in fitted[manner].items()))


@cache
def weights() -> dict[Manner, dict[str, float]]:
    """tests/training/fit_labels.py writes them."""
    fitted: dict[Manner, dict[str, float]] = loads(files(__package__).joinpath("style.json").read_bytes())
    return fitted
