"""Tells a changed article from one whose counter, advert or timestamp has moved."""

import re

_COUNT = r"\d[\d,.]{0,12} ?[km万千]?\+?"
_COUNTED = (
    r"comments?|views?|reads?|likes?|points?|votes?|upvotes?|replies|reply|shares?|stars?|responses?|claps"
    r"|participants|posts?"
)
_COUNTED_ZH = r"阅读|閱讀|浏览|瀏覽|点击|點擊|评论|評論|回复|回覆|点赞|收藏|转发|分享|播放|热度|人气|赞"
_DAY = (
    r"(?:\d{4}[-/.年] ?\d\d?[-/.月] ?\d\d?日?|(?:\w{3},? )?(?:\d\d? [a-z]{3,9}|[a-z]{3,9}\.? \d\d?),? \d{4})"
)
_ZONE = r"(?: ?(?:z|utc|[a-z]{1,2}t)\b)?(?: ?[+-]\d\d:?\d\d)?"
_CLOCK = rf"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\b\.?)?{_ZONE}"
_MOMENT = rf"(?:{_DAY}(?:,? (?:at )?|t)?(?:{_CLOCK})?|{_CLOCK}(?:,? {_DAY})?)"
_AGO = (
    r"(?:\d+|an?) (?:second|sec|minute|min|hour|day)s? ago|just now|\d+ ?(?:秒|分钟|分鐘|小时|小時|天)前|刚刚"
)
_STAMPED = r"updated|modified|generated|retrieved|fetched|posted|published|更新|发布|發佈|發布|生成|编辑"

# A label makes these noise wherever they stand.
_LABELLED = re.compile(
    rf"(?:\b(?:{_COUNTED}) ?[:：(]|(?:{_COUNTED_ZH})[数量數]? ?[:：(（]) ?{_COUNT}"
    rf"|[(（\[]{_COUNT} ?(?:{_COUNTED}|[次条條]?(?:{_COUNTED_ZH}))[)）\]]"
    rf"|(?:{_STAMPED})(?: at| on|于|於|时间|時間)? ?[:：]? ?(?:{_MOMENT}|{_AGO})"
)
# These are noise only where they are all that a sentence says: "sold 500 shares at 9:30" is a fact.
_BARE = re.compile(
    rf"{_COUNT} ?(?:(?:{_COUNTED})\b|[次条條个個人]?(?:{_COUNTED_ZH}))"
    rf"|(?:\b(?:{_COUNTED})|(?:{_COUNTED_ZH})[数量數]?) ?{_COUNT}"
    rf"|(?:viewed|read|shared) {_COUNT} times|{_MOMENT}|{_AGO}"
)
_ADVERT = re.compile(
    r"\W{0,3}(?:(?:advert(?:isement)?|ads?|sponsor(?:ed)?|promo(?:tion|ted)?|广告|廣告|推广|推廣|赞助|贊助)"
    r"(?: ?[:：|\])）】]| [-–—]|\W*$)|sponsored (?:by|content|link|post)|brought to you by)"
)
_SALES_PITCH = re.compile(
    r"\b(?:promo code|use code|(?:buy|shop|order|subscribe) now|start your free trial"
    r"|(?:get|save|take) \d+% off)\b"
    r"|立即(?:购买|下单|抢购|领取)|点击(?:购买|领取)|限时(?:优惠|特价)"
)
_SENTENCE_END = re.compile(r"(?<=[.!?]) (?!\d\d?,)|(?<=[。！？])")
# "Jan 4, 09:02 UTC", "[14.05 Uhr]", "10:32 AM - ", "1月4日 9时05分".
_TIMESTAMP = re.compile(
    r"\W{0,2}(?:[^\W\d]{1,9}[.,:]? ?|\d{1,4}\D{1,3}){0,5}?(?<!\d)"
    r"(?:[0-2]?\d[:：h时時][0-5]\d(?!\d)|\d\d?\.[0-5]\d ?(?:[ap]m|Uhr|[A-Z]{2,3}T)\b)"
    r"(?::\d\d|分| ?(?:[AaPp]\.?[Mm]\b\.?|Uhr|UTC|[A-Z]{1,3}T\b)){0,3}"
    r"(?:\W*$|[\])】]| ?[-–—:：|] ?| (?![a-z]))"
)
_TIME = re.compile(r"\d[:：h时時.]\d\d")  # Far quicker to rule out.
_LETTERS_BESIDE_NOISE = 4
_LONGEST_NOISE = 160


def essence(text: str) -> str:
    """The text without what sites change on their own, for comparing only."""
    kept: list[str] = []
    after_label = False
    for paragraph in filter(None, (" ".join(line.lower().split()) for line in text.split("\n"))):
        advert = _ADVERT.match(paragraph)
        is_pitch = len(paragraph) <= _LONGEST_NOISE and (after_label or _SALES_PITCH.search(paragraph))
        if not (advert or is_pitch):
            kept += map(_without_noise, _SENTENCE_END.split(paragraph))
        after_label = bool(advert) and not paragraph[advert.end() if advert else 0 :].strip()
    return "".join(kept)


def differs(old: str, new: str) -> bool:
    return old != new and essence(old) != essence(new)


def is_timestamped(line: str) -> bool:
    """Whether it opens with a time of day, as the entries of a status page or a live blog do."""
    return bool(_TIME.search(line, 0, 50) and _TIMESTAMP.match(line))


def _without_noise(sentence: str) -> str:
    if _ADVERT.match(sentence):
        return ""
    if re.search(r"\d|ago|just now|刚刚", sentence):
        sentence = _LABELLED.sub("", sentence)
        if len(sentence) <= _LONGEST_NOISE:
            rest, found = _BARE.subn("", sentence)
            if found and len(re.sub(r"\W", "", rest)) <= _LETTERS_BESIDE_NOISE:
                return ""
    # A sign or a decimal point is part of its number; other punctuation is typography.
    return re.sub(r"[^\w.%-]+|[.-](?!\d)", "", sentence)
