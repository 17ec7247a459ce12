"""What sort of figure a question asks for, such as money or a length, and what figures a sentence gives."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipeline.text.facts import dates_and_numbers, is_year, normalised

# These are hardly ever told without a figure, as a count ("none") or a duration ("all night") may be.
EXACT = frozenset({"money", "weight", "length", "depth", "height", "width", "age"})

YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")

_PERIODS = "year|month|week|day|hour|minute"
# A question may match several: "how long is it?", "how much did prices rise?".
_ASKED = {
    "money": r"\b(?:costs?|prices?|worth|pa(?:y|id)|spen[dt]|earn|fares?|(?<!death )tolls?|fees?|salary"
    r"|budget|revenue|fined?|money|damage)\b|\bhow much (?:is|are) an?\b"
    r"|^(?!.*\bhow much \w+ (?:do|does|did|will|would|can|could)\b).*\bsave\b"  # Time can be saved too.
    r"|[钱价费]|票房|收入|营收|投资|奖金|成本|融资|工资|损失|罚款",
    "length": r"\bhow (?:long (?:is|are|was|were)|far)\b"
    r"|\b(?:length|distance|range|kilomet\w+|met(?:re|er)s|miles|feet)\b"
    r"|多[长高远](?!时间)|多少(?:公里|米)|[长高]度|距离|续航",
    "depth": r"\b(?:how deep|depth)\b|多深|深度",
    "height": r"\b(?:how tall|height)\b|身高",
    "width": r"\b(?:how wide|width)\b|多宽|宽度",
    "weight": r"\b(?:weigh\w*|heavy)\b|多重(?!要)|重量|多少(?:吨|公斤)",
    "duration": rf"\bhow (?:long|soon|far (?:back|ahead))\b|\bhow many (?:{_PERIODS})s"
    r"|多久|多长时间|(?:几|多少)个?(?:[年月周天]|小时|分钟)",
    "age": r"\b(?:how old|age)\b|[他她]多大|多大(?:了|年纪)|(?:几|多少)岁|年龄",
    "share": r"\b(?:percent\w*|rate|share|inflation|r[ai]+s(?:e[dn]?|ing)|rose|f[ae]ll\w*|gr[oe]w\w*|drop\w*"
    r"|(?:in|de)creas\w+|cut|more|less|up|down)\b|率|比例|占|百分|[涨增跌降]|多高",
    "count": rf"\bhow many\b(?! (?:{_PERIODS}|kilomet\w+|mile)s)|\b(?:number of|population|toll)\b"
    r"|(?:几|多少)[个名人位家次种座条项枚辆件]|[人数销]数?[量次]|人[数口]",
}
_UNITS = {  # Any other is a currency.
    "": "count",
    "%": "share",
    **dict.fromkeys(["km", "mile", "metre", "foot"], "length"),
    **dict.fromkeys(["kg", "ton"], "weight"),
    **dict.fromkeys(_PERIODS.split("|"), "duration"),
}
# Units that `find_numbers` leaves alone, being rare or having two meanings.
_OTHER_UNITS = {
    "money": re.compile(
        r"[ -](?:crown|kron[ae]r?|pound|franc|rupee|crore|peso|ro?uble|won|lira|rand|cent|pence)s?\b"
        r"|卢[布比]|克朗|法郎|[澳加]元|块"
    ),
    "length": re.compile(
        r"[ -]?(?:(?:centi|milli|nano)met|inch|yard|light.year|(?:[cmn]?m|ft)\b|[厘毫纳]米|英寸|光年|海里)"
    ),
    "weight": re.compile(r"[ -]?(?:gram|pound|ounce|(?:lbs?|g)\b|[克斤磅])"),
}
# A length with one of these words beside it.
_DIRECTIONS = {
    "depth": re.compile(r"deep|depth|down|below|beneath|under(?:ground|water)|深|[水地海]下"),
    "height": re.compile(r"tall|height|high|stand|stood|ris(?:e|ing)|高"),
    "width": re.compile(r"wide|width|across|diameter|宽|直径"),
}
# With § for the figure: "a 17-year-old", "Chestnut, 32, won", 一千年历史.
_AGE = re.compile(
    rf"§[ -](?:{_PERIODS})s?[ -](?:old|ago|of age)|§[多余]?(?:周?岁|年(?:前|的?历史))"
    r"|\b(?:aged?|age of|turn(?:s|ed)|dates? back) §|(?:[a-z],|\b(?:at|is|was|now)) §[,.]|距今约?§"
    r"|§ (?:or|and) (?:older|younger|over|under)\b|\b(?:over|under) §(?:[,.]| (?:to|can|may)\b)"
)
_CURRENCY_SIGNS = tuple("¥￥₹₩₽")
_IN_A_NAME = re.compile(r"[A-Z]-?$|[a-z]$")  # S2, GPT-5.
_WITHOUT_A_FIGURE = {
    "money": re.compile(r"\b(?:for|is|are|be) free\b|\bfree of charge|免费"),
    "age": re.compile(r"\b(?:born|built|founded|dates? (?:from|back))\b|出生|生于|建于|[年月]生"),
}
_LARGE = 10_000  # From here on, a bare "3 million" or "300万" may well be money.


class Figure(NamedTuple):
    value: float
    unit: str
    measures: frozenset[str]
    before: str  # The text on either side of it.
    after: str


def measures_asked(question: str) -> frozenset[str]:
    """Of a normalised question that asks for a number. Empty if its words don't say."""
    return frozenset(name for name, sign in _ASKED.items() if re.search(sign, question, re.IGNORECASE))


def figures(sentence: str) -> Iterator[Figure]:
    """Its quantities, without dates, years and times of day."""
    text = normalised(sentence)
    for number in dates_and_numbers(text)[1]:
        if number.idiom or number.unit == "time" or is_year(text, number):
            continue
        before, after = text[: number.start], text[number.end :]
        if not number.unit and _IN_A_NAME.search(before[-2:]):
            continue
        measures = {name for name, unit in _OTHER_UNITS.items() if unit.match(after)}
        measures = measures or {_UNITS.get(number.unit, "money")}
        if "length" in measures:
            measures |= {name for name, sign in _DIRECTIONS.items() if sign.search(before[-30:] + after[:30])}
        if _AGE.search(f"{before[-12:]}§{after[:16]}"):
            measures.add("age")
        if before.endswith(_CURRENCY_SIGNS) or (number.scale >= _LARGE and not re.match(r" ?\w", after)):
            measures.add("money")
        yield Figure(number.value, number.unit, frozenset(measures), before, after)
    for measure, sign in _WITHOUT_A_FIGURE.items():
        if found := sign.search(text):
            yield Figure(0, "", frozenset({measure}), text[: found.start()], text[found.end() :])
