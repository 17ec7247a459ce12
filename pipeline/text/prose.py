"""The sentences of an article that tell something, without what publishers put around them."""

import re

from pipeline.text.language import HAN
from pipeline.text.sentences import sentence_spans

_CLOSERS = "\"'”’」』）)]】*_ "
_STOPS = tuple(".!?。！？．")
_CUT_SHORT = ("...", "…")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"

# Datelines and labels that open a sentence which is good without them.
_OPENING = re.compile(
    rf"""[\s•·▪■●◆▶►▼|，,：:；、]+ | [-–—*>]{{1,6}}(?![\d.])
    | \(?\d{{1,2}}[.)、．）](?!\d)\s* | [（(]?[一二三四五六七八九十][、）)]
    | [A-Z][A-Z.'’]{{2,20}}(?:[ /][A-Z][A-Z.'’]{{1,20}}){{0,3}}(?:,\ [A-Z][\w. ]{{1,20}}){{0,2}}
      (?:\ ?\([\w .]{{2,25}}\))?\s*(?:[—–―]|--|-\ )\s*(?=["“'‘]?[A-Z\d])
    | (?:[A-Z][\w.,]{{1,15}}\ (?:\d{{1,4}},?\ ){{0,2}}){{0,4}}\([A-Z][\w .]{{1,25}}\)\s*(?:[—–―]|--?|:)\s*
    | (?:[A-Z][a-z]{{1,15}},?\ ){{0,3}}\(?CNN(?:\ Business)?(?:\)\s*[—–]?|\ [—–])\s*(?=["“A-Z])
    | {_MONTH}\ \d{{1,2}},\ \d{{4}}\s*(?:[—–]|--?)\s*
    | (?i:tl;?dr|summary|abstract|update[d]?):\s*
    | (?:摘要|导读|导语|编者按|内容提要|核心提示|核心阅读)[：:\s]
    | [【〖\[][^】〗\]]{{1,40}}[】〗\]](?![的是，、])
    | [（(][^（()）]{{0,30}}(?:记者|記者|通讯员|编辑|作者|文[/|｜]|[图摄完]\s*(?=[）)]))[^（()）]{{0,40}}[）)]
    | [^。，]{{0,70}}?\d\s?日\s?(?:[电電讯訊](?![{HAN}])|[电電讯訊](?=据|记者|近日|日前)|消息[，,：:\s（(]|报道(?=[\s据（(]))
    | [^。，]{{0,60}}?(?:[报報网網社端]|新闻|[）)])[讯訊](?![问息飞])
    | [^。，]{{2,14}}[讯訊电電](?=\s?[（(]) | [（(][{HAN}]{{2,3}}(?:\s[{HAN}]{{2,3}}){{0,5}}[）)]
    | [^。，]{{0,20}}[记記]者\s?[{HAN}、 ]{{2,12}}(?:报道|報導)[\s：:]
    | [^。，]{{0,14}}(?:[记記]者|通讯员|实习生|作者|文\s?[/|｜])[\s：:]{{1,2}}(?:[{HAN}]{{2,3}}\s){{1,4}}
    | [^。，]{{0,70}}?(?:资料图(?![：:片])|供图|[{HAN}]\s摄|/摄|/图)(?![像影制取氏])
    """,
    re.VERBOSE,
)
# What follows a headline that has run into the first sentence.
_AFTER_HEADLINE = re.compile(
    r"\s+(?![a-z])|[【（(]|\d{1,4}\s?[年月]|近[日期年]|日前|[今昨][天日年]|据|当地时间|截至|[本记][报者]|中新|新华"
)
_CLUTTER_EN = re.compile(
    r"""\bsign(?:ing)?[- ]up\ (?:here|now|today|for\ (?:our|my|the\ .{0,40}newsletter))|\byour\ inbox
    |\b(?:our|my|this)\ (?:\w+\ ){0,3}(?:newsletter|journalism|podcast\ on|mailing\ list)
    |^(?:please\ |you\ can\ )?(?:subscribe|sign[- ]up|click|tap\ here|scroll\ down|download\ (?:the|our)\ \S+\ app)\b
    |^(?:please\ |you\ can\ )?(?:follow|contact|reach|email|connect\ with)\ .{0,60}(?:@|\ on\ (?:twitter|x|facebook)\b)
    |\bfollow\ (?:us|me|along|live)\b|\bclick(?:ing)?\ (?:here|one\ of)|\S@[\w-]{1,40}\.(?:com|org|net|co|edu)\b
    |^(?:read|see|learn|watch|view|find\ out)\ (?:more|also|next|the\ (?:full|rest))|\bcontinue\ reading
    |^(?:related|more|also|watch|listen|read|previously|contributing|sources?|credits?|tags?|photos?|images?
        |when|where|video|caption|figure\ \d+|advertisement|disclosure|disclaimer|editor.s\ note)(?:\ \w+)?\s?[:|]
    |^(?:posted|published|updated|written|filed|reporting|edited|photo(?:graph)?|image|illustration)
        \ (?:by|on|in|under|at|courtesy)\b
    |\bcontributed\ (?:to\ this|reporting)|\bthis\ (?:story|article|post|page)\ (?:has\ been|was|will\ be|is|first|orig)
    |\bappeared\ first\ on|\b(?:first|originally)\ (?:appeared|published)\ (?:on|in|at|by)|\bstory\ continues
    |\ball\ rights\ reserved|©|\bgetty\ images|\bap\ photo|\bfile\ photo|\(pictured\ |\bpictured\ (?:above|below|here|left|right)
    |\((?:far\ )?(?:left|right|above|below|cent(?:er|re))\)|,\ (?:left|right|center),\ |\bphoto\ (?:credit|by)\b
    |\baffiliate\ (?:link|commission)|\bearn\ (?:us\ )?a\ (?:small\ )?commission|\bwe\ use\ cookies|\benable\ javascript
    |\b(?:become|already|not)\ a\ (?:\w+\ )?subscriber|\bsupport\ (?:\w+\ ){0,2}journalism|\bshare\ this\ (?:on|post|article)
    |\bthanks?\ (?:you\ )?for\ (?:reading|supporting|listening)|\bin\ the\ comments|\bmedia\ playback\ is
    |\bis\ an?\ [\w ,-]{0,40}(?:reporter|writer|editor|columnist|correspondent)\ (?:for|at|with|covering|based)\b
    |\b(?:reached\ out\ to|requests?\ for\ comment)|\bcrossword\ puzzle\.|\bviews\ (?:and\ opinions\ )?expressed
    |^here(?:.s|\ is|\ are)\ (?:what|everything|how|why|a\ look|the\ latest)|\bfor\ more\ information""",
    re.VERBOSE,
)
_BYLINE = re.compile(r"By (?:[A-Z][\w.'’-]*,? ?(?:and )?){2,8}$")
_CLUTTER_ZH = re.compile(
    r"""责任编辑|責任編輯|(?:编辑|責編|责编|审核|校对|来源|來源|作者|原标题|撰文|摄影|图源)\s?[：:|｜/]|查看更多|阅读[原全]文
    |^(?:资料图|图为|圖為|图片|图\d|[上下左右]图|[▲△↑]|这是.{0,40}拍摄的)|图片来源|供图|[记記]者.{0,10}[摄攝](?![像影制])|（[左右中前后][一二三排]?）
    |(?:点击|點擊|扫码|扫描|长按|欢迎|歡迎|敬请|请)[^，。]{0,10}(?:关注|關注|订阅|訂閱|二维码|下方|链接|转发|留言|蓝字)
    |版权(?:所有|归|声明)|版權所有|(?:免责|广告|特别)声明|未经.{0,8}(?:授权|许可).{0,12}转载|转载请|轉載請|不构成.{0,6}投资建议
    |仅供参考|不代表本|如有侵权|分享让更多人|本文(?:来自|转自|转载|首发|来源)|详[见情][下请]|一起来看|见下[表图]|如下图""",
    re.VERBOSE,
)
_CODE = re.compile(r"^(?:\$ |>>> |#|//|/\*|<\w)|[{}]|==|=>|\w\(.{0,80}\);|https?://\S{40}")
_FOOTNOTE = re.compile(r"\[\d{1,3}\]$")
_LONGEST = 1200


def prose_spans(text: str, title: str = "") -> list[tuple[int, int]]:
    """Sentence spans without datelines, bylines, captions, prompts, code and a repeated headline."""
    spans = []
    for number, (start, end) in enumerate(sentence_spans(text)):
        if end - start > _LONGEST:
            continue
        if number < 2 and _opens_with_headline(text[start:end], title):
            start += len(title)
        start = past_dateline(text, start, end)
        if start < end and not _is_clutter(text[start:end]):
            spans.append((start, end))
    return spans


def past_dateline(text: str, start: int, end: int) -> int:
    """Where the sentence really begins, after any dateline, credit, label or bullet."""
    while opening := _OPENING.match(text, start, end):
        start = opening.end()
    return start


def _is_clutter(sentence: str) -> bool:
    if _CODE.search(sentence) or _BYLINE.match(sentence):
        return True
    if re.search(f"[{HAN}]", sentence):
        return bool(_CLUTTER_ZH.search(sentence))
    return bool(_CLUTTER_EN.search(sentence.lower()))


def is_whole(sentence: str) -> bool:
    """False for a heading, a list item, a line that leads into something, or a teaser's cut-off end."""
    bare = _FOOTNOTE.sub("", sentence).rstrip(_CLOSERS)
    return bare.endswith(_STOPS) and not bare.endswith(_CUT_SHORT)


def _opens_with_headline(sentence: str, title: str) -> bool:
    if not title or not sentence.startswith(title):
        return False
    if sentence == title:
        # A post with no headline of its own is titled with its first sentence, which is still prose.
        return not title.rstrip(_CLOSERS).endswith((".", "。"))
    return len(title) > 7 and not title.isascii() and bool(_AFTER_HEADLINE.match(sentence, len(title)))
