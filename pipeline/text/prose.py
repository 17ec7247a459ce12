"""The sentences of an article that tell something, without what publishers put around them."""

import re

from pipeline.text.boilerplate import is_clutter
from pipeline.text.language import HAN
from pipeline.text.names import SURNAMES
from pipeline.text.sentences import sentence_spans

_CLOSERS = "\"'”’」』）)]】*_ "
_STOPS = tuple(".!?。！？．")
_CUT_SHORT = ("...", "…")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_AGENCY = r"\([A-Z][\w .]{1,25}\)"
# It follows a caption: 新华社 图, 李明 摄, 海事局供图.
_PICTURE_CREDIT = (
    rf"(?:资料图(?![：:片])|(?<!提)供图|[{HAN}]\s[摄图](?![\d片为表书])|/摄|/图)(?![像影制取氏])"
)
_AFTER_CAPTION = re.compile(rf"[^。，\n]{{0,20}}?{_PICTURE_CREDIT}")

# Datelines and labels that open a sentence which is good without them.
_OPENING = re.compile(
    # Bullets, numbering and labels.
    r"[\s•·▪■□●◆▶►▼|，,：:；、]+|[-–—*>]{1,6}(?![\d.])|\(?\d{1,2}[.)、．）](?!\d)"
    r"|[（(]?[一二三四五六七八九十][、）)](?![一二三四五六七八九十两])"
    r"|(?i:tl;?dr|summary|abstract|updated?):|(?:摘要|导读|导语|编者按|内容提要|核心提示|核心阅读)[：:\s]"
    r"|[【〖\[][^】〗\]]{1,40}[】〗\]](?![的是，、]| ?[a-z])"
    # SANTA FE, N.M. (AP) —, New York (CNN) --, May 4, 2026 -
    r"|(?:[A-Z][A-Z.'’]{2,20}(?:[ /][A-Z][A-Z.'’]{1,20}){0,3}(?:, [A-Z][\w. ]{1,20}){0,2}"
    rf"|{_MONTH} \d{{1,2}}, \d{{4}}|(?:[A-Z][\w.,]{{1,15}} (?:\d{{1,4}},? ){{0,2}}){{0,4}}{_AGENCY})"
    rf"(?: ?{_AGENCY})?\s*(?:[—–―‒−]|--|[-_] )\s*(?=[\"“'‘]?[A-Z\d])"
    r"|(?:[A-Z][a-z]{1,15},? ){0,3}\(?CNN(?: Business)?(?:\)\s*[—–]?| [—–])\s*(?=[\"“A-Z])"
    # 新华社北京7月2日电, 本报讯; "据…消息" names a claim's source, and stays.
    rf"|[^。，]{{0,70}}?\d\s?日\s?(?:[电電讯訊](?:(?![{HAN}])|(?=据|记者|近日|日前))|报道(?=[\s据（(]|综合))"
    r"|[^。，据]{0,70}?\d\s?日\s?消息[，,：:\s（(]|[^。，]{0,60}?(?:[报報网網社端）)]|新闻|网站)[讯訊](?![问息飞号])"
    r"|[^。，]{2,14}[讯訊电電](?=\s?[（(][^）)]{0,20}(?:[记記]者|通讯员))"
    # Credits for words and pictures.
    r"|[（(][^（()）]{0,30}(?:[记記]者|通讯员|编辑|作者|文[/|｜]|[图摄完]\s*(?=[）)]))[^（()）]{0,40}[）)]"
    rf"|[（(][{HAN}]{{2,3}}(?:\s[{HAN}]{{2,3}}){{0,5}}[）)]|摄影报道(?=[\s“])"
    rf"|[^。，]{{0,20}}[记記]者(?:\s|(?=[{SURNAMES}]))[{HAN}、 ]{{2,14}}(?:报道|報導)[\s：:]"
    rf"|[^。，]{{0,14}}[记記]者\s(?:[{HAN}]{{2,3}}\s){{1,2}}[摄攝](?![像影制取氏])"
    rf"|[^。，]{{0,14}}(?:[记記]者|通讯员|实习生|作者|文\s?[/|｜])[\s：:]{{1,2}}(?:[{HAN}]{{2,3}}\s){{1,4}}"
    rf"|[^。，]{{0,14}}(?:[记記]者|通讯员)\s[{HAN}]{{2,3}}(?=\d{{1,2}}月\d|近日，|日前，)"
    rf"|[^。，]{{0,70}}?{_PICTURE_CREDIT}"
    r"|[^。，]{0,70}?截图\s(?![\dA-Za-z])"
)
# What follows a headline that has run into the first sentence.
_AFTER_HEADLINE = re.compile(
    r"\s+(?![a-z])|[【（(]|\d{1,4}\s?[年月]|近[日期年]|日前|[今昨][天日年]|据|当地时间|截至|[本记][报者]"
    r"|中新|新华"
)
_FOOTNOTE = re.compile(r"\[\d{1,3}\]$")
_LONGEST, _LONGEST_CAPTION = 1200, 70


def prose_spans(text: str, title: str = "") -> list[tuple[int, int]]:
    """Sentence spans without datelines, bylines, captions, prompts, code and a repeated headline."""
    spans = []
    for number, (start, end) in enumerate(sentence_spans(text)):
        if end - start > _LONGEST:
            continue
        if number < 2 and _opens_with_headline(text[start:end], title):
            start += len(title)
        start = past_dateline(text, start, end)
        is_caption = end - start < _LONGEST_CAPTION and _AFTER_CAPTION.match(text, end)
        if start < end and not is_caption and not is_clutter(text[start:end]):
            spans.append((start, end))
    return spans


def past_dateline(text: str, start: int, end: int) -> int:
    """Where the sentence really begins, after any dateline, credit, label or bullet."""
    while opening := _OPENING.match(text, start, end):
        start = opening.end()
    return start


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
