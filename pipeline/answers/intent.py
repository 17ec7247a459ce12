"""Tells what sort of reply a message asks for, from its wording in English or Chinese."""

import re

from pipeline.search.question import VAGUE, Question
from pipeline.text.facts import normalised
from pipeline.text.names import find_names

_COURTESY = re.compile(
    r"^(?:(?:hi|hey|hello|ok(?:ay)?|thanks|thank you)[,!.]+ *|please,? |(?:can|could) you please "
    r"|(?:can|could) you (?=tell|explain|define|show|give|find|summar|translate|catch)"
    r"|tell me (?=wh|how)|(?:你好|您好|谢谢|好的)[，,！!。 ]+|请问|麻烦你?|帮我|告诉我)+(?=\w)"
    r"|(?<!\bto),? (?:please|thanks)(?=[?.!]*$)|[，,]谢谢(?=[？。！]*$)",
    re.IGNORECASE,
)
# With no scheme, it must look more like a page than "socket.io/ws" in a question does.
_HOST = r"(?<![\w@/.-])(?:[a-z\d-]+\.)+[a-z]{2,}/"
_LINK = re.compile(
    rf"<?((?:(?i:https?://|\bwww\.)|{_HOST}(?=[!-~]{{8}})|^{_HOST})[^\s<>\"“”，。；！？、（）]+)>?", re.ASCII
)
_ARTICLE = r"(?:this|that|it|the)(?: (?:story|article|one|page|link|piece|post))?"
_EXPLAIN = re.compile(
    r"(?:(?:and|so|but) )*(?:what (?:does|do|did) (.{1,60}?) (?:mean|stand for"
    r"|refer to)(?: here| exactly)?"
    r"|what(?: is|['’]s) (?:meant by|the meaning of) (.{1,60})"
    r"|(?:define|explain)(?! (?:why|how|what|who|when|where)\b) ?(.{0,60}?)(?: to me)?"
    r"|what(?: is|['’]s| are) (?:this|that|it|these)|meaning|context|huh|what|source|really"
    r"|translate(?: this| that| it)?"
    r"|who(?: is|['’]s| was| are) (?:s?he|they|this|that)"
    r"|i don['’]?t understand(?: this| that)?)"
    r"|请?问?(.{0,20}?)(?:是?(?:什么|啥)意思|指的?是?什么|怎么理解|的(?:意思|含义)是什么)[呢啊呀]?"
    r"|请?解释(?!.*(?:为什么|为何|怎么))(?:一?下)?(.{0,20})"
    r"|[这那]是(?:什么|啥)|[这那他她]们?是谁|没?看不?懂|翻译(?:一?下)?|真的吗|来源|出处",
    re.IGNORECASE,
)
_WHAT_IS = re.compile(
    r"what(?: is|['’]s| are) (.{1,40})|什么[是叫](.{1,12})|(.{1,12})是(?:什么|啥)", re.IGNORECASE
)
_WHO_IS = re.compile(r"who(?: is|['’]s| was) (.{1,40})|谁是(.{1,12})|(.{1,12})是(?:谁|什么人)", re.IGNORECASE)
_POINTER = re.compile(
    r"(?:this|that|it|these|they|he|she)(?: (?:word|term|sentence|part|bit))?|[这那它][个句段些里]?[话词]?",
    re.I,
)
_OVERVIEW = re.compile(
    r"\bwhat(?: has| have|['’]s| was| is| did| does| do| are)?(?: been| being| they| people| anyone"
    r"| my (?:sources|feeds))*"
    r" +(?:sa(?:id|y|ying)|writ(?:ten|e)|report(?:ed|ing)?"
    r"|publish(?:ed)?)(?: (?:lately|recently))?(?: +(?:about|on)\b|\W*$)"
    r"|\bwhat(?: else)?(?: is|['’]s| was)? (?:new|the latest|the news|going on|happening"
    r"|happened(?! to))(?: +(?:with|on|in|about|at)\b|\W*$)"
    r"|^(?:any|the|latest|recent|the latest)? ?(?:news|updates?|latest|anything(?: new)?|coverage"
    r"|overview)(?: +(?:on|about|of)\b|\W*$)"
    r"|^(?:what (?:did|have) I miss(?:ed)?|(?:what are )?(?:the )?(?:(?:top|main) stories|headlines))\W*$"
    r"|^的?(?:新闻|头条|要闻)\W*$"
    r"|^(?:(?:tell|show|give) me )?(?:more|(?:more )?details)(?: +(?:on|about|of)\b|\W*$)"
    # What is left of "How did the BBC cover it?" once its outlet is taken out.
    r"|^how (?:did|does|has|is) +(?:cover|report)(?:ed|ing)?(?: on)?\b"
    r"|^是?(?:怎么|如何)(?:报道|说|写|看待?|评价)(?P<covered>.{0,20}?)的?\W*$"
    r"|^(?:tell me about|catch me up(?: on)?|(?:show|give|find)(?: me)? (?:articles|news) (?:on|about))"
    r"|^(?:(?:the )?latest |recent |any )?(?P<headed>(?!wh|how|is |are |do(?:es)? |did |summar)"
    r"(?:[\w.-]+ ){1,3})news\W*$"
    r"|^(?:有关|关于)(?P<concerning>.{1,20}?)的(?:新闻|报道|消息|文章)\W*$"
    rf"|^(?:summari[sz]e|summary(?: of)?|tl;?dr|go on)\b|^what(?: is|['’]s) {_ARTICLE} about\W*$"
    r"|(?:都?有(?:什么|哪些|啥|没有)|的?(?:最新|相关))(?:关于(?P<topic>.{1,20}?)的)?新?的?(?:消息|新闻|进展"
    r"|动态|报道|说法|情况|大事)[吗呢]?(?:是什么)?\W*$"
    r"|(?:发生|报道|说|讲)[了的]是?些?(?:什么|啥)事?\W*$"
    r"|^(?:请|再)?(?:详细[说讲]{1,2}|展开[说讲]{0,2}|多说一?[点些]|总结|概括|介绍一下|[说讲]{2})(?:一?下)?"
    r"|^(?:更多|详情)|(?:的?详情|最近怎么样|(?:最近|现在)?怎么样了|是?怎么回事)\W*$",
    re.IGNORECASE,
)
_MORE = re.compile(
    r"\b(?:more|details|go on|summar\w+|tl;?dr|it|that)\b|详细|展开|多说|更多|详情|总结|概括|这[篇条]", re.I
)
_LEANING = re.compile(
    r"^(?:and|but|so|then|also|what about|how about)\b"
    r"|\b(?:[Hh]e|[Ss]he|they|them|him|there(?=\W*$)|it|this|these|those)\b"
    r"|\b(?:is|was|does|did|will|do|about|of|for|after|before) (?:that|his|her|its|their)\b"
    r"|^(?:那|还有|然后|所以|而且)|(?<!其)[他她它]|[这那该此][个件事次些样里]|呢\W*$",
    re.IGNORECASE,
)
_ASKS = re.compile(
    r"[?？]|\b(?:who|whom|what|when|where|which|why|how)\b"
    r"|^(?:is|are|was|were|do|does|did|can|could|should|will|would|has|have)\b"
    r"|[谁哪吗呢啥几]|什么|怎么|多少|如何|为何|是否|(\w)[不没]\1",
    re.IGNORECASE,
)


def without_courtesies(text: str) -> str:
    return _COURTESY.sub("", text.strip())


def link_in(text: str) -> tuple[str, str]:
    """The address of a page, if there is one, and the text without it."""
    if not (link := _LINK.search(text)):
        return "", text
    url = link[1].rstrip(".,;:!?'")
    return url if "(" in url else url.rstrip(")"), without(text, link)


def without(text: str, part: re.Match[str]) -> str:
    return f"{text[: part.start()].strip()} {text[part.end() :].strip()}".strip()


def term_to_explain(text: str) -> str | None:
    """The "X" of "what does X mean?". It is empty for "this", and None for any other question."""
    found = _EXPLAIN.fullmatch(_bare(text))
    if not found:
        return None if _bare(text) else ""
    term = next(filter(None, found.groups()), "").strip()
    return "" if _POINTER.fullmatch(term) else term


def term_asked_about(text: str) -> str:
    """The "X" of "what is X?", which may or may not want a definition."""
    found = _WHAT_IS.fullmatch(_bare(text))
    return next(filter(None, found.groups())) if found else ""


def name_asked_about(text: str) -> str:
    """The "X" of "who is X?", if that is a name and not an office."""
    found = _WHO_IS.fullmatch(_bare(text))
    name = next(filter(None, found.groups())) if found else ""
    letters = sum(found.end - found.start for found in find_names(name))
    return name if letters >= len(re.sub("[ ·-]", "", name)) else ""


def overview_topic(text: str) -> str | None:
    """The topic of "what's new with X?" or "more on X". It may be empty; None for any other question."""
    plain = normalised(text).strip()
    found = _OVERVIEW.search(plain)
    if not found:
        return None
    inside = "".join(filter(None, found.groupdict().values()))
    topic = f"{plain[: found.start()]} {inside} {plain[found.end() :]}"
    if re.search(r"\b(?:who|when|why|how|which)\b", topic, re.IGNORECASE):
        return None
    return re.sub(
        rf"^(?:{_ARTICLE}|(?:the )?news|summari[sz]e|的?新闻|[这那][篇条个]?(?:文章|新闻|报道)?)$",
        "",
        _bare(topic),
        flags=re.IGNORECASE,
    )


def wants_more(text: str) -> bool:
    """Whether it goes on from what was shown, as "tell me more" does and "what's new?" does not."""
    plain = normalised(text)
    return bool(_MORE.search(plain)) and not re.search(r"\bthe news\b|的新闻", plain, re.IGNORECASE)


def asks(text: str) -> bool:
    return _ASKS.search(normalised(text)) is not None


def leans_on_subject(question: Question) -> bool:
    """Whether it needs what came before to be understood: "and why?", "how many died?"."""
    own = [concept for concept in question.concepts if concept.word not in VAGUE]
    has_name = any(concept.is_name for concept in own)
    if _LEANING.search(normalised(question.text)):
        return len(own) < (4 if has_name else 5)
    return not own or (len(own) < 2 and not has_name and asks(question.text))


def _bare(text: str) -> str:
    return " ".join(normalised(text).split()).strip("?？!！.。,，:： ")
