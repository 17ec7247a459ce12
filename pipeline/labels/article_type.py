"""An article's type, and whether it is a round-up."""

import re
from typing import Literal

from pipeline.labels.phrases import Phrases
from pipeline.labels.style import likeliest, reporting, style_of
from pipeline.labels.text_sample import TextSample

Kind = Literal["news", "tutorial", "opinion", "discussion", "repost"]

_SHORT = 400  # Words.
_REPOST_HEADLINE = re.compile(
    r"^(?:link|repost|reblog|rt|via|quoting)\b ?[:@]|^quoting "
    r"|[\[【(（](?:转载?|转[贴帖]|zt|repost)[\]】)）]|^转载?[：:]"
)
_REPOST_BODY = Phrases(
    r"originally (?:published|appeared|posted) (?:on|in|at|by)"
    r"|(?:republished|reposted|cross-?posted) (?:from|with)|reprinted from",
    r"本文转载?自|转载自|转自[：:]|授权转载|原文出处",
)
# A link post names its source and goes straight into a quotation.
_LINK_POST = re.compile(r"[A-Z][^\n.!?]{3,120}:\n")
_DISCUSSION_HEADLINE = re.compile(
    r"^(?:ask|tell) \w+:|^(?:discussion|question|ama|re)\b ?:|\[(?:discussion|d|question|help)\]"
    r"|\b(?:open|mega|discussion) ?thread\b|\b(?:what do you|what's your|what are your|how do you (?:all"
    r"|guys)|does any(?:one|body)|anyone else|has anyone|am i the only)\b"
    r"|\b(?:roundtable|letters to the editor|readers respond|talk show)"
    r"|^\W?(?:请教|求助|求推荐|请问|讨论|有没有人)|圆桌|对谈"
    r"|(?:大家|你们|各位)(?:怎么|觉得|都[在是用]|有什么|有没有|用什么)"
)
_DISCUSSION_BODY = Phrases(
    r"does any(?:one|body)|has anyone|any (?:advice|suggestions|ideas|thoughts)|what do you (?:all )?think"
    r"|thanks in advance|submitted by|comments url|(?:this|new|special|week's) episode of|in this episode"
    r"|we (?:discuss|talk about)|special guest|letters? to the editor",
    r"想请教|求指[点教]|各位大佬|大佬们|楼主|v友|有没有人|大家(?:怎么看|觉得|有什么)|本期(?:节目|播客)",
)
TUTORIAL_HEADLINE = re.compile(
    r"\bhow (?:to(?! watch| stream)|i (?:built|made|set|use|fixed))\b"
    r"|\b(?:tutorial|walkthrough|step[- ]by[- ]step|cheat ?sheet|for beginners)\b"
    r"|\b(?:getting started|(?:an? |the |'s |complete |practical )guide|guide to|introduction to"
    r"|from scratch|\d+ (?:tips|ways|steps))\b|^(?:til\b|(?:using|building|creating|setting up|installing"
    r"|configuring|deploying|implementing|debugging|writing|understanding) )|教程|入门|手把手|教你|实战|详解"
    r"|攻略|从零|踩坑|保姆级|[个大小]技巧|怎么办[？?]|(?:使用|安装|配置|上手|避坑|实践)指南"
    r"|(?:^|[：，、 ])(?:如何|怎样)(?!看待|评价)"
)
OPINION_HEADLINE = re.compile(
    r"(?:^|[|:–—] ?)(?:opinion|editorial|column|commentary|analysis|op-ed|review|essay|our view|comment"
    r"|perspective)(?: ?[|:–—]|$)|\b(?:the case (?:for|against)|in (?:defen[cs]e|praise) of|thoughts on"
    r"|why (?:i|we)|i think|it's time (?:to|for)|considered harmful)\b|\breview(?: ?[:–—]|$)|\bview on\b"
    r"|^(?:we|you) (?:need|must|should)|^why .*(?:should|must|is wrong|matters)"
    r"|(?:评论|观点|观察|分析|解读|专栏)\s?[：:|｜丨】]|[时社快锐热微网辣]评|社论|评论员|之我见|我看|杂谈"
    r"|随想|随笔|浅谈|岂能|莫让|别让|不能止于|我为什么"
)
_ROUNDUP = re.compile(
    r"\bround-?up(?: ?[:|–—#]| for | of |$)|\b(?:week in review|news in brief)\b"
    r"|(?:^|[:|–—] |^\w+ )(?:daily|morning|evening|weekly|news) (?:briefing|brief|digest|recap|wrap)\b"
    r"|\b(?:\d+|five|ten) things (?:to know (?:for|today|this)|you need to know (?:today|this)|for \w+ \d)"
    r"|^this week in |^the short list|\b(?:top (?:stories|headlines)|weekly (?:issue )?#?\d+|links? (?:for"
    r"|of the) (?:\d|day|week)|(?:weekend|weekly) (?:reads|links))\b"
    r"|^.{0,8}[早晚午周]报(?:\s?[|｜丨：:】第#\d]|$)|周刊\s?[（(第#]|日报\s?[|｜丨]"
    r"|一周(?:要闻|回顾|大事|热点)|(?:要闻|新闻|资讯)(?:速递|汇总|回顾|精选)|早知道|[8八]点[1一]氪"
)


def kind_of(sample: TextSample) -> Kind:
    if _REPOST_HEADLINE.search(sample.headline):
        return "repost"
    if _DISCUSSION_HEADLINE.search(sample.headline):
        return "discussion"
    if OPINION_HEADLINE.search(sample.headline):
        return "opinion"
    reports = reporting(sample)
    if reports >= 3:
        return "news"
    if TUTORIAL_HEADLINE.search(sample.headline) and reports < (1 if sample.chinese else 2):
        return "tutorial"
    if _is_repost(sample):
        return "repost"
    if not reports and not sample.code and sample.words < _SHORT and _DISCUSSION_BODY.in_body(sample):
        return "discussion"
    return likeliest(style_of(sample))


def _is_repost(sample: TextSample) -> bool:
    return bool(_REPOST_BODY.in_body(sample) or (sample.words < _SHORT and _LINK_POST.match(sample.opening)))


def is_roundup(sample: TextSample) -> bool:
    # Many digests have no such name, and string their headlines together instead.
    strung = sample.title.count("；") + sample.title.count(";") >= 2 and sample.title not in sample.opening
    return strung or bool(_ROUNDUP.search(sample.headline))
