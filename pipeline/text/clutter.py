"""Sentences that belong to the page and not to the article."""

import re

from pipeline.text.language import HAN

_ENGLISH = re.compile(
    # Prompts to subscribe, follow or click.
    r"\bsign(?:ing)?[- ]up (?:here|now|today|for (?:our|my|the .{0,40}newsletter))|\byour inbox"
    r"|\b(?:our|my|this) (?:\w+ ){0,3}(?:newsletter|journalism|podcast on|mailing list)"
    r"|^(?:please |you can )?(?:subscribe|sign[- ]up|tap here|scroll down|download (?:the|our) \S+ app)\b"
    r"|\bfollow (?:us|me|along|live)\b|\bclick(?:ing)? (?:here|one of)|\bshare this (?:on|post|article)"
    r"|\b(?:become|already|not) a (?:\w+ )?subscriber|\bsupport (?:\w+ ){0,2}journalism"
    r"|\bthanks? (?:you )?for (?:reading|supporting|listening)|\bin the comments(?: below|[.!])"
    # Pointers to somewhere else.
    r"|^(?:read|see|learn|watch|view|find out) (?:more|also|next|the (?:full|rest))|\bcontinue reading"
    r"|^here(?:.s| is| are) (?:what|everything|how|why|a look|the latest)|\bstory continues"
    r"|^for (?:the )?latest (?:news|updates)|\bfor more information|^to learn more|\bcrossword puzzle\."
    # Labelled lines.
    r"|^(?:related|more|also|watch|listen|read|previously|contributing|sources?|credits?|tags?|when|where"
    r"|photos?|images?|video|caption|figure \d+|advertisement|disclosure|disclaimer|editor.s note)"
    r"(?: \w+)?\s?[:|]|^\d+ (?:points|comments)(?:,|$)|^(?:article|comments) url:"
    # Bylines, contacts and notes on the article itself.
    r"|^(?:posted|published|updated|written|filed|reporting|edited|submitted) (?:by|on|in|under|at)\b"
    r"|^(?:please |you can )?(?:follow|contact|reach|email) .{0,60}(?:@| on (?:twitter|x|facebook)\b)"
    r"|\S@[\w-]{1,40}\.(?:com|org|net|co|edu)\b|\bcontributed (?:to this|reporting)"
    r"|\bis an? [\w ,-]{0,40}(?:reporter|writer|editor|columnist|correspondent) (?:for|at|with|covering)\b"
    r"|\bthis (?:story|article|post|page) (?:has been|was|will be|first|orig)|\bappeared first on"
    r"|\boriginally (?:appeared|published) (?:on|in|at|by)|\breached out to .{0,60} for comment"
    r"|\brequests? for comment|\bviews (?:and opinions )?expressed"
    # Captions.
    r"|^(?:photo(?:graph)?|image|illustration) (?:by|courtesy)\b|\bphoto (?:credit|by)\b|\bgetty images"
    r"|\b(?:ap|file) photo|\(pictured |\bpictured (?:above|below|here|left|right)"
    r"|\((?:far )?(?:left|right|above|below|cent(?:er|re))\)|, (?:left|right|center), (?!right|left|and)"
    # Small print.
    r"|\ball rights reserved|©|\baffiliate (?:link|commission)|\bearn (?:us )?a (?:small )?commission"
    r"|\bwe use cookies|\benable javascript|\bmedia playback is"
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
    r"|轉載請|不构成.{0,6}投资建议|仅供参考|不代表本|如有侵权"
)
_BYLINE = re.compile(r"By [A-Z][\w.'’-]*(?:,? (?:and )?[A-Z][\w.'’-]*){1,7}$")
_CODE = re.compile(r"^(?:\$ |>>> |# |//|/\*|<\w)|[{}]|==|=>|\w\(.{0,80}\);$|https?://\S{40}")
_HAN = re.compile(f"[{HAN}]")


def is_clutter(sentence: str) -> bool:
    """True for a byline, caption, prompt, pointer, small print or line of code."""
    if _CODE.search(sentence) or _BYLINE.match(sentence):
        return True
    return bool(_CHINESE.search(sentence) if _HAN.search(sentence) else _ENGLISH.search(sentence.lower()))
