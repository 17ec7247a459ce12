"""How a tutorial differs from news: it opens with small talk and comes to its point later."""

import re

_POINT = re.compile(
    r"\b(?:the (?:\w+ )?(?:trick|key|fix|solution|answer|point|idea|secret|takeaway|lesson|upshot|cause"
    r"|way)(?: \w+){0,6} (?:is|was)|in (?:short|summary|conclusion)|to sum up|turns out|all you (?:need"
    r"|have) to|lets you|allows you to|instead of|is an? (?:\w+ ){1,3}(?:for|that)|works by|by (?:using"
    r"|adding|setting))\b|^(?:use|set|add|run|always|never|avoid|to \w+ [^,]{3,60},) |关键|核心|总之|总结"
    r"|简单来说|简而言之|解决(?:办法|方法|方案)|只需|即可|就可以|原因是|本质|原理",
    re.IGNORECASE,
)
_PREAMBLE = re.compile(
    r"\b(?:in (?:this|today.s|(?:my|the|a) (?:last|previous|next)) (?:\w+ )?(?:post|article|tutorial|guide"
    r"|part|series)|this (?:post|article|tutorial|guide) (?:will|is|assumes)|let.s|grab a"
    r"|thanks? (?:you )?for|bear with me|first,? a (?:bit|little)|welcome|hello|hi (?:all|every\w+)"
    r"|hope (?:you|this)|I(?:.ve| have| had) (?:been|always|recently)|recently,? I|I (?:recently|decided"
    r"|wanted|thought|was)|(?:a while|(?:days|weeks|months|years)) ago|have you ever|stay tuned|before we"
    r"|it.s been a)\b|大家好|哈喽|本文将|这篇文章|本篇|上一?篇|[今]天(?:就|我|给|来|跟)|最近(?:我|在)|废话不"
    r"|话不多说|希望.{0,8}帮助|众所周知|前言|小编|欢迎回|好久不见|好久没|正式开始之前",
    re.IGNORECASE,
)
_POINTER = re.compile(
    r"\b(?:here|below|above|following|like (?:this|so))\b|如下|上面|下面|以下|上图", re.IGNORECASE
)


def is_preamble(sentence: str) -> bool:
    return bool(_PREAMBLE.search(sentence)) and not _POINT.search(sentence)


def boost(sentence: str, features: dict[str, float]) -> float:
    """Added to the sentence's score. The headline names the point, so its words count for more."""
    on_topic = features["covers_title"]
    return 0.7 * bool(_POINT.search(sentence)) - 0.6 * bool(_POINTER.search(sentence)) + 0.8 * on_topic


def unlike_news(features: dict[str, float]) -> dict[str, float]:
    """The weights were fitted on news, which opens with its point and seldom says "you"."""
    return {
        "early": 0.25 + 0.3 * features["early"],
        "top": 0.3,
        "first": 0,
        "in_lead": 0,
        "personal": 0,
        "dated": 0,
    }
