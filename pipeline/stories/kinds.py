"""An article's type, and whether it is a round-up."""

import re
from typing import Literal

from pipeline.stories.cues import Cues
from pipeline.stories.glance import Glance

Kind = Literal["news", "tutorial", "opinion", "discussion", "repost"]

_REPOST_HEADLINE = re.compile(
    r"^(?:link|repost|reblog|rt|via|quoting)\b ?[:@]|^quoting |[\[【(（](?:转载?|转[贴帖]|zt|repost)[\]】)）]|^转载?[：:]"
)
_REPOST_BODY = Cues(
    r"originally (?:published|appeared|posted) (?:on|in|at|by)|(?:republished|reposted|reprinted|cross-?posted) (?:from|with)",
    r"本文转载?自|转载自|转自[：:]|授权转载|原文出处",
)
# A link post names its source and goes straight into a quotation.
_LINK_POST = re.compile(r"[^\n]{3,140}:\n")
_DISCUSSION_HEADLINE = re.compile(
    r"^(?:ask|tell) \w+:|^(?:discussion|poll|question|ama|re)\b ?:|\[(?:discussion|d|question|help)\]|\b(?:open|mega|discussion) ?thread\b"
    r"|\b(?:what do you|what's your|what are your|how do you (?:all|guys)|does any(?:one|body)|anyone else|has anyone|am i the only)\b"
    r"|\b(?:roundtable|letters to the editor|readers respond|talk show)|^\W?(?:请教|求助|求推荐|请问|讨论|有没有人)|圆桌|对谈"
    r"|(?:大家|你们|各位)(?:怎么|觉得|都[在是用]|有什么|有没有|用什么)"
)
_DISCUSSION_BODY = Cues(
    r"does any(?:one|body)|has anyone|any (?:advice|suggestions|ideas|thoughts)|what do you (?:all )?think|thanks in advance"
    r"|submitted by|comments url|(?:this|new|special|week's) episode of|in this episode|we (?:discuss|talk about)|special guest|letters? to the editor",
    r"想请教|求指[点教]|各位大佬|大佬们|楼主|v友|有没有人|大家(?:怎么看|觉得|有什么)|本期(?:节目|播客)",
)
_TUTORIAL_HEADLINE = re.compile(
    r"\bhow (?:to(?! watch| stream)|i (?:built|made|set|use|fixed))\b|\b(?:tutorial|walkthrough|step[- ]by[- ]step|cheat ?sheet|for beginners)\b"
    r"|\b(?:getting started|(?:an? |the |'s |complete |practical )guide|guide to|introduction to|from scratch|\d+ (?:tips|ways|steps))\b"
    r"|^(?:til\b|(?:using|building|creating|setting up|installing|configuring|deploying|implementing|debugging|writing|understanding) )"
    r"|教程|入门|手把手|教你|实战|详解|攻略|从零|踩坑|保姆级|[个大小]技巧|怎么办[？?]|(?:使用|安装|配置|上手|避坑|实践)指南|(?:^|[：，、 ])(?:如何|怎样)(?!看待|评价)"
)
_TUTORIAL_BODY = Cues(
    r"(?:this|the following) (?:tutorial|guide|walkthrough|snippet|code|command|example)|step (?:\d|one|two)|you(?:'ll| will)? need"
    r"|you (?:can|should|want to|might|may)|let's|(?:first|next|then|finally|now), (?:you|we|open|create|add|run|install)"
    r"|(?:pip|npm|apt|brew|cargo) install|sudo|make sure|here's how|(?:i'll|we'll|i will|we will) (?:show|use|walk|create|build)"
    r"|how to|install|configure|function|method|api|code|file|(?:import|def|const|var) \w+",
    r"第[一二三]步|步骤|首先|接下来|安装|配置|命令|代码|示例|如下|即可|打开|运行|输入|函数|参数|本文(?:将|介绍)|教程|方法[一二]|注意事项",
)
_OPINION_HEADLINE = re.compile(
    r"(?:^|[|:–—] ?)(?:opinion|editorial|column|commentary|analysis|op-ed|review|essay|our view|comment|perspective)(?: ?[|:–—]|$)"
    r"|\b(?:the case (?:for|against)|in (?:defen[cs]e|praise) of|thoughts on|why (?:i|we)|i think|it's time (?:to|for)|considered harmful)\b"
    r"|\breview(?: ?[:–—]|$)|\bview on\b|^(?:we|you) (?:need|must|should)|^why .*(?:should|must|is wrong|matters)"
    r"|(?:评论|观点|观察|分析|解读|专栏)\s?[：:|｜丨】]|[时社快锐热微网辣]评|社论|评论员|之我见|我看|杂谈|随想|随笔|浅谈|岂能|莫让|别让|不能止于|我为什么"
)
_OPINION_BODY = Cues(
    r"i (?:think|believe|suspect|feel|guess|hope|love|hate|wish|don't|doubt|would)|i'm|i've|i'd|in my (?:opinion|view|experience)"
    r"|seems|frankly|honestly|of course|perhaps|probably|ought to|we (?:must|should|need)|should|opinion (?:contributor|columnist)"
    r"|(?:opinions?|views) expressed|the (?:truth|problem|point) is|maybe|actually|simply",
    r"笔者|我认为|我觉得|在我看来|说到底|归根结底|不妨|理应|应当|显然|无疑|与其|试问|难道|何尝|恐怕|值得(?:深思|反思|警惕)|诚然|毕竟|其实|绝不能|不得不说|本质[上是]|更[要应]",
)
_NEWS_BODY = Cues(
    r"said|says|told|announced|according to|reported|(?:mon|tues|wednes|thurs|fri|satur|sun)day|officials?|police|spokes\w+",
    r"记者|日电|日讯|日消息|通讯员|表示|获悉|据悉|据了解|报道|当地时间|宣布|通报|介绍，|召开|举行",
)
_RELEASE = Cues(
    r"announcing|introducing|released?|now available|changes to|v?\d+\.\d+", r"发布|推出|上线|更新"
)
_QUOTATION = re.compile(r'["“][^"“”]*["”]')
_ROUNDUP = re.compile(
    r"\b(?:round-?up|(?:daily|morning|evening|weekly|news) (?:briefing|brief|digest|recap|wrap)|week in review|news in brief)\b"
    r"|\b(?:\d+|five|ten) things (?:to know (?:for|today|this)|you need to know (?:today|this)|for \w+ \d)|^this week in |^the short list"
    r"|\b(?:top (?:stories|headlines)|weekly (?:issue )?#?\d+|links? (?:for|of the) (?:\d|day|week)|(?:weekend|weekly) (?:reads|links))\b"
    r"|^.{0,8}[早晚午周]报(?:\s?[|｜丨：:】第#\d]|$)|周刊\s?[（(第#]|日报\s?[|｜丨]|一周(?:要闻|回顾|大事|热点)|(?:要闻|新闻|资讯)(?:速递|汇总|回顾|精选)|早知道|[8八]点[1一]氪"
)


def kind_of(glance: Glance) -> Kind:
    if _REPOST_HEADLINE.search(glance.headline):
        return "repost"
    if _DISCUSSION_HEADLINE.search(glance.headline):
        return "discussion"
    if _OPINION_HEADLINE.search(glance.headline):
        return "opinion"
    # The people that a report quotes have views and give advice; that does not make the report either.
    own = glance._replace(body=_QUOTATION.sub("", glance.body))
    reporting = _NEWS_BODY.in_body(own)
    if _TUTORIAL_HEADLINE.search(glance.headline) and reporting < (1 if glance.chinese else 2):
        return "tutorial"
    if reporting > 2:
        return "news"
    if _REPOST_BODY.in_body(own) or (glance.words < 300 and _LINK_POST.match(glance.opening)):
        return "repost"
    if _DISCUSSION_BODY.in_body(own) > reporting + (glance.words > 300):
        return "discussion"
    # A release note has code and commands too, but does not set out to teach.
    teaching = _TUTORIAL_BODY.in_body(own) + min(glance.code // 2, 4) - 2 * _RELEASE.in_headline(glance) - 2
    arguing = _OPINION_BODY.in_body(own) + min(own.body.count("我" if glance.chinese else " i ") // 2, 2) * (
        not reporting
    )
    if max(teaching, arguing) - reporting < 2:
        return "news"
    return "tutorial" if teaching >= arguing else "opinion"


def is_roundup(glance: Glance) -> bool:
    # Many digests have no such name, and string their headlines together instead.
    strung = glance.title.count("；") + glance.title.count(";") >= 2 and glance.title not in glance.opening
    return strung or bool(_ROUNDUP.search(glance.headline))
