"""Sentences that belong to the page and not to the article."""

import re

from pipeline.text.language import HAN

# English is in three patterns, by where a match can start, which makes the search several times faster.
_ENGLISH_OPENING = re.compile(
    # Prompts and pointers.
    r"(?:please |you can )?(?:subscribe|sign[- ]up|tap here|scroll down|download (?:the|our) \S+ app)\b"
    r"|(?:read|see|learn|watch|view|find out) (?:more|also|next|the (?:full|rest))"
    r"|here(?:.s| is| are) (?:what|everything|how|why|a look|the latest)"
    r"|for (?:the )?latest (?:news|updates)|to learn more"
    # Labelled lines.
    r"|(?:related|more|also|watch|listen|read|previously|contributing|sources?|credits?|tags?|when|where"
    r"|photos?|images?|video|caption|figure \d+|advertisement|disclosure|disclaimer|editor.s note)"
    r"(?: \w+)?\s?[:|]|\d+ (?:points|comments)(?:,|$)|(?:article|comments) url:"
    # Bylines, contacts and captions.
    r"|(?:posted|published|updated|written|filed|reporting|edited|submitted) (?:by|on|in|under|at)\b"
    r"|(?:please |you can )?(?:follow|contact|reach|email) .{0,60}(?:@| on (?:twitter|x|facebook)\b)"
    r"|(?:photo(?:graph)?|image|illustration) (?:by|courtesy)\b"
)
_ENGLISH_PHRASE = re.compile(
    r"\b(?=[a-z])(?:"
    # Prompts to subscribe, follow or click.
    r"sign(?:ing)?[- ]up (?:here|now|today|for (?:our|my|the .{0,40}newsletter))|your inbox"
    r"|(?:our|my|this) (?:\w+ ){0,3}(?:newsletter|journalism|podcast on|mailing list)"
    r"|follow (?:us|me|along|live)\b|click(?:ing)? (?:here|one of)|share this (?:on|post|article)"
    r"|(?:become|already|not) a (?:\w+ )?subscriber|support (?:\w+ ){0,2}journalism"
    r"|thanks? (?:you )?for (?:reading|supporting|listening)|in the comments(?: below|[.!])"
    # Pointers to somewhere else.
    r"|continue reading|story continues|for more information|crossword puzzle\."
    # Bylines and notes on the article itself.
    r"|contributed (?:to this|reporting)"
    r"|is an? [\w ,-]{0,40}(?:reporter|writer|editor|columnist|correspondent) (?:for|at|with|covering)\b"
    r"|this (?:story|article|post|page) (?:has been|was|will be|first|orig)|appeared first on"
    r"|originally (?:appeared|published) (?:on|in|at|by)|reached out to .{0,60} for comment"
    r"|requests? for comment|views (?:and opinions )?expressed"
    # Captions.
    r"|photo (?:credit|by)\b|getty images|(?:ap|file) photo|pictured (?:above|below|here|left|right)"
    # Small print.
    r"|all rights reserved|affiliate (?:link|commission)|earn (?:us )?a (?:small )?commission"
    r"|we use cookies|enable javascript|media playback is)"
)
_ENGLISH_MARK = re.compile(
    r"@(?<=\S@)[\w-]{1,40}\.(?:com|org|net|co|edu)\b|©|\(pictured "
    r"|\((?:far )?(?:left|right|above|below|cent(?:er|re))\)|, (?:left|right|center), (?!right|left|and)"
)
_CHINESE = re.compile(
    # Prompts and pointers.
    r"(?:点击|點擊|欢迎|歡迎|敬请|^请|扫码|长按)[^，。]{0,10}"
    r"(?:关注|關注|订阅|訂閱|下方|蓝字|原文|转发|留言)"
    r"|查看更多|阅读[原全]文|分享让更多人|详[见情][下请]|一起来看|见下[表图]|如下图"
    # Credits.
    r"|责任编辑|責任編輯|(?:编辑|責編|责编|审核|校对|来源|來源|作者|原标题|撰文|摄影|图源)\s?[：:|｜/]"
    r"|本文(?:来自|转自|转载|首发|来源)"
    # Captions.
    r"|^(?:资料图|图为|圖為|图片|图\d|[上下左右]图|[▲△↑]|这是.{0,40}拍摄的)|图片来源|(?<!提)供图"
    r"|[记記]者.{0,10}(?<!拍)[摄攝](?![像影制])|（[左右中前后][一二三排]?）"
    # Small print.
    r"|版权(?:所有|归|声明)|版權所有|(?:免责|广告|特别)声明[：:]|未经.{0,8}(?:授权|许可).{0,12}转载|转载请"
    r"|轉載請|不构成.{0,6}投资建议|仅供参考|不代表本|(?<![日基])本网站?(?:将|不|转载|联系)|如有侵权"
)
_BYLINE = re.compile(r"By [A-Z][\w.'’-]*(?:,? (?:and )?[A-Z][\w.'’-]*){1,7}$")
_CODE = re.compile(r"^(?:\$ |>>> |# |//|/\*|<\w)|[{}]|==|=>|\w\(.{0,80}\);$|https?://\S{40}")
_HAN = re.compile(f"[{HAN}]")


def is_clutter(sentence: str) -> bool:
    """True for a byline, caption, prompt, pointer, small print or line of code."""
    if _CODE.search(sentence) or _BYLINE.match(sentence):
        return True
    if _HAN.search(sentence):
        return bool(_CHINESE.search(sentence))
    lower = sentence.lower()
    return bool(_ENGLISH_OPENING.match(lower) or _ENGLISH_MARK.search(lower) or _ENGLISH_PHRASE.search(lower))
