"""Tells a feed's full text from a teaser for the page."""

import re

from pipeline.collect.clean import length

# One paragraph this long is an article; standfirsts and abstracts are shorter.
_ARTICLE_LENGTH = 700
_TAIL = 300

_INVITATION = (
    r"(?:continue|keep) reading|read (?:more|on|the (?:full|rest|whole|entire)|full)|(?:view|see) (?:the )?full"
    r"|click here to read|full (?:story|article)|weiterlesen|lire la suite|leer más|leia mais"
)
_CHINESE_INVITATION = r"(?:点击|點擊)?(?:阅读|閱讀|查看|浏览|展开)(?:全文|更多|详情|全部)|继续阅读|繼續閱讀|続きを読む|[\[【(（](?:详细|详情|全文|更多)"
# An invitation opens a paragraph or follows a sentence; "children should read more." is none.
_READ_MORE = re.compile(
    rf"(?:(?:^|(?<=[\n.!?…。！？\]»”\"]))[ \[(]*+(?i:{_INVITATION})\b(?:[^\n.!?]{{0,150}}+|[^\n]{{0,150}}[→»›])"
    rf"|(?<= )(?:Read [Mm]ore|READ MORE|Continue [Rr]eading)|[\[【(（]?(?:{_CHINESE_INVITATION}))[\W_]{{0,12}}$"
)
_ELLIPSIS = re.compile(r"(?:…|⋯|\.\.\.|\. \. \.|。。。|[\[(]more\W?)[\s\])】）>»→]*+$")
_FOOTER = re.compile(
    r"\s(?:The post [^\n]{1,250} (?:appeared first|first appeared) on |Der Beitrag [^\n]{1,250} erschien zuerst auf )"
    r"[^\n]{1,100}$"
)
_POINTER = re.compile(r"Article URL: |submitted by /u/|Comments$|https?://\S++$")


def trim(text: str) -> tuple[str, bool]:
    """The text without the feed's own closing line, and whether it was cut short."""
    head, tail = text[: -2 * _TAIL], text[-2 * _TAIL :]
    tail = _FOOTER.sub("", tail).rstrip()
    if invitation := _READ_MORE.search(tail, max(len(tail) - _TAIL, 0)):
        # Under a long article, "Read more: ..." recommends another one.
        recommends = length(text) > 2 * _ARTICLE_LENGTH and bool(re.search(r"(?i)more ?:", invitation[0]))
        return (head + tail[: invitation.start()]).rstrip(), not recommends
    return head + tail, is_cut(tail) or bool(_POINTER.match(text))


def is_cut(text: str) -> bool:
    return bool(_ELLIPSIS.search(text[-20:]))


def is_article(text: str) -> bool:
    """Whether an uncut description is more than a line or two about the article."""
    return length(text) >= _ARTICLE_LENGTH or (
        text.count("\n\n") >= 2 and length(text) >= _ARTICLE_LENGTH // 3
    )


def completes(text: str, excerpt: str) -> bool:
    """Whether a page's text holds what the feed showed of it, and comes to an end."""
    shown = "".join(_ELLIPSIS.sub("", excerpt).split())
    return bool(shown) and shown in "".join(text.split()) and not trim(text)[1]
