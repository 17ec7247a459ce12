"""Whether the figures and dates in a sentence are those of its evidence."""

import re

from pipeline.text.dates import Date
from pipeline.text.facts import dates_and_numbers, is_year
from pipeline.text.names import known_names
from pipeline.text.numbers import Number
from pipeline.text.terms import terms

LOOSEST_ROUNDING = 0.07
LOOSEST_BOUND = 0.2  # Of "more than" and "nearly".

_ABOVE = r"over|more than|at least|above|exceed\w*|top\w*|surpass\w*|超过?|逾|至少|突破"
_BELOW = r"nearly|almost|under|less than|fewer than|up to|close to|近|不到|不足"
_ABOUT = r"about|around|roughly|approximately|some|estimated|约为?|大概"
_HEDGE = re.compile(
    rf"(?<![a-z](?=[a-z]))(?:(?P<above>{_ABOVE})|(?P<below>{_BELOW})|{_ABOUT}) ?(?:US|HK)?[$€£]?$",
    re.IGNORECASE,
)
_SCORE = re.compile(r"(?<![\d.,:-])(\d{1,3})[-–比](\d{1,3})(?![\d%日]|[.,]\d)")
_LIST = re.compile(r"(?:[^，。；、]{2,24}、)+[^，。；、]{2,24}|(?:[A-Z][\w.'-]*,? ){1,20}and [A-Z]")
_LIST_MARK = re.compile("[、和及]|,? and |, ")
_CLAUSE_END = re.compile(r"[，。；、\n;]|[,.] | and | but | while ")


# They hold a figure and state none: 数十, 十几, 唯一一次, COVID-19.
_NO_FIGURE = re.compile(r"[数几][十百千万亿]+|十几[万亿]?|唯一|六月节|百(?=老汇|度|货)|(?i:(?<=covid)-19)")
# Figures and days that would be misread, each with a plainer form. Its language does not matter.
_REWORDED = {
    r"(?<=[a-z\d])-?fold\b": " times",
    r"\bfirst (?=(?:two|three|four|five|six|seven|eight|nine|ten|eleven)\b)": "",
    r"(?<=前)(\d\d?)月": r"\1个月",
    r"(?<=the |ext |ast |rst )dozen\b": "12",
    r"(?<![\d一二两三四五六七八九十百千数几上近逾超过])(?=[百千万][余多])": "一",
    "(第[三四五六七八九])(?=[张代任期局节集批])": r"\1个",
    r"元(?=[(（]港币)": "港元",
    r"(?<=day) of May\b": " in May",
    r"(?<![\d.])([5-9]0)后": r"19\1年代",
    r"\bQ([1-4])\b": r"\1季度",
    r"\bthe (\d\d?)(?:st|nd|rd|th)\b(?= ?[,.]| (?:that|and|to|in|at)\b|$)": r"\1日",
    "(?<![十〇一二三四五六七八九])(?=两三|三四|四五|五六|六七|七八)(.)(?=.[个人名天年岁次])": r"\1个至",
}


def wrong_figure(sentence: str, evidence: str) -> str | None:
    """The first number or date that the evidence does not give. Both texts are normalised."""
    sentence, evidence = _plain(sentence), _plain(evidence)
    dates, numbers = dates_and_numbers(sentence)
    known_dates, known = dates_and_numbers(evidence)
    names = known_names(sentence)
    # "9.3m" is metres or millions.
    known += [
        n._replace(value=round(n.value * 1e6)) for n in known if re.match(r"m\b", evidence[n.end : n.end + 2])
    ]
    dates = [date for date in dates if not any(name.start <= date.start < name.end for name in names)]
    for number in numbers:
        if number.idiom or any(name.start <= number.start < name.end for name in names):
            continue
        stating = [other for other in known if _states(sentence, number, other)]
        if not stating and _is_counted(number, numbers, evidence, known, known_dates):
            continue
        if not stating or (not is_year(sentence, number) and _is_moved(sentence, number, evidence, stating)):
            return sentence[number.start : number.end]
    scores = [set(score) for score in _SCORE.findall(evidence)]
    for score in _SCORE.finditer(sentence):
        halves = set(score.groups())
        if halves not in scores and any(halves & other for other in scores):
            return score[0]
    return next((sentence[d.start : d.end] for d in dates if not _is_dated(d, known_dates)), None)


def _plain(text: str) -> str:
    for form, plain in _REWORDED.items():
        text = re.sub(form, plain, text)
    return _NO_FIGURE.sub("|", text)


def _is_counted(
    number: Number, numbers: list[Number], evidence: str, known: list[Number], dates: list[Date]
) -> bool:
    """Whether it counts a list, or the months so far, where the evidence has no other such count."""
    used = {other.value for other in numbers}
    if any(n.unit == number.unit and n.value <= 12 and not (n.idiom or n.value in used) for n in known):
        return False
    if number.unit == "month":
        return any(date.month == number.value for date in dates)
    lengths = {len(_LIST_MARK.findall(found)) + 1 for found in _LIST.findall(evidence)}
    return not number.unit and number.value in lengths


def _is_moved(sentence: str, number: Number, evidence: str, stating: list[Number]) -> bool:
    """In "12 dead and 30 hurt", 30 is there, but the word beside it in "30 dead" belongs to 12."""
    if re.match(r"[-:–比]\d", sentence[number.end :]):
        return False  # A score is held in place by its other half.
    numbers, known = dates_and_numbers(sentence)[1], dates_and_numbers(evidence)[1]
    before, after = _sides(sentence, number, numbers)
    own = {term for other in stating for side in _sides(evidence, other, known) for term in side}
    for rival in known:
        if rival in stating or rival.unit != number.unit or rival.idiom or is_year(evidence, rival):
            continue
        its_before, its_after = _sides(evidence, rival, known)
        # A word between the two figures, as in "51 votes to 42", may go with either.
        between = {t for n in numbers if n.value == rival.value for t in _sides(sentence, n, numbers)[1][:1]}
        taken = ({*before[:1]} & {*its_before[:2]} - between) | ({*after[:1]} & {*its_after[:2]})
        if taken - own and own & {*before, *after} <= {*its_before, *its_after}:
            return True
    return False


def _sides(text: str, number: Number, numbers: list[Number]) -> tuple[list[str], list[str]]:
    """The terms before and after it, nearest first, as far as the next number or the end of the clause."""
    start = max([0, number.start - 60, *(n.end for n in numbers if n.end <= number.start and not n.idiom)])
    end = min([number.end + 60, *(n.start for n in numbers if n.start >= number.end and not n.idiom)])
    before = terms(_CLAUSE_END.split(text[start : number.start])[-1])[::-1]
    after = terms(_CLAUSE_END.split(re.sub("^[美欧港日]?元", "", text[number.end : end]))[0])
    return before, after[1:] if number.unit.islower() else after  # "Miles" tells no distances apart.


def _states(sentence: str, claim: Number, source: Number) -> bool:
    """Whether the claim is the source's figure, or a fair rounding of it."""
    units = {claim.unit, source.unit}
    if len(units) > 1 and ("" not in units or units & {"%", "time"}):
        return False
    if claim.value == source.value:
        return True
    if claim.unit == "time" or is_year(sentence, claim):
        return False
    hedge = _HEDGE.search(sentence, max(0, claim.start - 16), claim.start)
    digits, _, exponent = f"{claim.value:.9e}".partition("e")
    figures = len(digits.replace(".", "").rstrip("0"))
    step = 10.0 ** (int(exponent) - figures + 1)
    excess = source.value - claim.value
    if (hedge and hedge["above"]) or re.search("[多余]", sentence[claim.start : claim.end + 1]):
        return 0 < excess < step and excess <= LOOSEST_BOUND * claim.value
    if hedge and hedge["below"]:
        return 0 < -excess < step and -excess <= LOOSEST_BOUND * claim.value
    if hedge:
        return abs(excess) <= min(step / 2, LOOSEST_ROUNDING * claim.value)
    # With no hedge, only "1.2 billion" for 1,234,000,000 and "143" for 143.1 are taken as rounded.
    return figures > 1 and abs(excess) <= (step if claim.scale >= 1e4 else min(step, 1)) / 2


def _is_dated(date: Date, known: list[Date]) -> bool:
    if date.weekday:
        return any(other.weekday == date.weekday for other in known)
    # Chinese reports give the month once, and then only days.
    has_month = not date.month or any(other.month == date.month for other in known)
    days = [other.day for other in known if other.month == date.month or not other.month or not date.month]
    return has_month and (not date.day or date.day in days)
