"""Whether the names in a sentence are in its evidence, in either language."""

import re
from functools import cached_property
from itertools import accumulate, pairwise

from pipeline.llm.dictionary import (
    english_terms,
    has_everyday_translation,
    institutions,
    is_chinese_place,
    is_everyday,
    name_runs,
)
from pipeline.text.glossary import translations
from pipeline.text.language import HAN, language_of
from pipeline.text.names import (
    SOUND_CHARACTERS,
    SURNAMES,
    Name,
    is_ordinary,
    known_names,
    plain_key,
)
from pipeline.text.sounds import pinyin, sounds_like
from pipeline.text.terms import has_unspaced, terms

LONGEST_SOUNDED = 8

# Capitalised, but no one's name.
_GENERIC = frozenset(
    terms(
        """AI CEO CFO GDP CPI TV EV IPO MP PM AM GMT president vice prime minister secretary senator governor
        mayor judge justice chief executive officer chair chairman chairwoman director general attorney
        professor doctor speaker leader state county city province district department ministry office police
        court administration government university typhoon hurricane storm earth internet
        defence street avenue road river mount"""
    )
)
# In 中美, 俄乌 and 访华, one character stands for a country.
_SHORT = {
    "中": "china", "华": "china", "美": "united states", "俄": "russia", "乌": "ukraine", "日": "japan",
    "韩": "south korea", "朝": "north korea", "英": "united kingdom", "法": "france", "德": "germany",
    "印": "india", "欧": "europe", "澳": "australia", "菲": "philippines", "台": "taiwan",
}  # fmt: skip
_COUNTRY = f"[{''.join(_SHORT)}]"
_SHORTENED = re.compile(f"{_COUNTRY}{{2,4}}|(?<=[访对驻赴在来]){_COUNTRY}|{_COUNTRY}(?=[方媒军企股政总国])")
_DOMESTIC = re.compile("国家|全国|国内|国务院|中央|总局")  # Chinese reports of China seldom name it.
_STRAYS = "理明加法日道比本因根提申布易达当登任赛士林金海夫席得益易"
_LATIN_WORD = re.compile(r"[A-Za-zÀ-ɏ]+(?:['’](?!s\b)[A-Za-zÀ-ɏ]+)?")


def missing_name(sentence: str, evidence: str, context: str = "") -> str | None:
    """Both texts are normalised. "Joe Biden" may cite a bare "Biden" if `context` has the full name."""
    source = _Source(evidence)
    for run in name_runs(sentence):
        whole = sentence[run[0].start : run[-1].end]
        missing = [name for name in run if not source.has(name, sentence[name.start : name.end])]
        if not missing and not source.mixes_up(sentence, run):
            continue
        if source.abbreviates(whole) or (source.has_pinyin(whole) and not run[0].known):
            continue
        # Translated by meaning, as China International Import Expo is.
        words = [word for word in whole.split() if is_ordinary(word)]
        is_title = len(words) > 1 and _GENERIC.isdisjoint(terms(whole))
        if source.is_chinese and is_title and not any(name.known for name in missing):
            continue
        if len(run) > 1 and whole in context and run[-1] not in missing:
            continue
        return whole
    if language_of(evidence) == "zh":
        return next((name for name in institutions(sentence) if not source.has_institution(name)), None)
    return None


class _Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self.is_chinese = has_unspaced(text)
        self.words = _LATIN_WORD.findall(text)
        self.keys = {plain_key(word).rstrip("s") for word in self.words}
        self.terms = set(terms(text))
        known = known_names(text)
        # 伊拉克 is Iraq, so it is no evidence of Iran, however alike they sound.
        rest = list(text)
        for name in known:
            rest[name.start : name.end] = "|" * (name.end - name.start)
        self.unknown = "".join(rest)
        shortened = "".join(_SHORTENED.findall(self.unknown) + re.findall(f"{_COUNTRY}俄|俄{_COUNTRY}", text))
        self.known = {name.key for name in known} | {_SHORT[char] for char in shortened}
        if _DOMESTIC.search(text):
            self.known.add("china")
        self._compact = text.replace(" ", "")

    def has(self, name: Name, written: str) -> bool:
        if name.key in self.known or (name.known and name.key in _GENERIC):
            return True
        return self._has_chinese(name, written) if has_unspaced(written) else self._has_latin(name, written)

    def mixes_up(self, sentence: str, run: list[Name]) -> bool:
        """Whether it joins one person's first name to another's surname."""
        words = [sentence[name.start : name.end] for name in run if not name.known]
        if len(run) != 2 or len(words) != 2 or not sentence[run[0].end].isspace():
            return False
        if self.has_pinyin(words[0]) and words[0] not in self.words and not any(map(is_ordinary, words)):
            return not self.has_pinyin("".join(words[::-1]))
        if any(map(is_ordinary, words)) or re.search(rf"{words[0]}(?: \S+)? {words[1]}", self.text):
            return False
        return bool(
            re.search(rf"{words[0]} [A-Z]", self.text) and re.search(rf"[A-Z]\w+ {words[1]}", self.text)
        )

    def has_pinyin(self, written: str) -> bool:
        if not self.is_chinese:
            return False
        spelled, breaks = self._spelled
        key = plain_key(written)
        # Almost any text has some "zhang" or "li", so one syllable counts only as a surname.
        return any(
            spelled.startswith(key, start)
            and (end := breaks.get(start + len(key))) is not None
            and (end > place + 1 or self._compact[place] in SURNAMES)
            for start, place in breaks.items()
        )

    def has_institution(self, written: str) -> bool:
        """It may be a short form, as 发改委 is of 发展改革委."""
        bare = re.sub("^(?:中国|国家)|(?:有限)?(?:公司|集团)$", "", written) or written
        known = {name.key for name in known_names(written)}
        is_there = re.search(f"[{HAN}]{{0,3}}".join(bare), self.text)
        return bool(is_there) or bool(known and known <= self.known)

    def abbreviates(self, written: str) -> bool:
        """Whether the evidence has the initials of a name that is written out."""
        initials = "".join(word[0] for word in written.split())
        return len(initials) > 2 and initials in self.words

    def _has_latin(self, name: Name, written: str) -> bool:
        stems = set(terms(written))
        if name.key.rstrip("s") in self.keys or (stems and stems <= _GENERIC):
            return True
        if re.search(rf"(?<![A-Za-z]){re.escape(written)}(?![a-z])", self.text):
            return True
        ordinary = is_ordinary(written)
        if not name.known and ordinary and stems <= self.terms:
            return True
        if len(written) > 4 and re.search(
            rf"\b{re.escape(written.rstrip('aeo'))}(?:i?ans?|ese)\b", self.text
        ):
            return True  # Arizona, from Arizonans.
        if written.isupper():
            initials = "".join(word[0] for word in self.words if word[0].isupper())
            if written.replace(".", "") in initials:
                return True
        if not self.is_chinese:
            return False
        is_sounded = not name.known and not is_chinese_place(written)
        # The words of a translated title, such as National Health Commission, cannot be checked.
        return (
            (ordinary and not name.known)
            or (not name.known and has_everyday_translation(written))
            or (bool(stems) and stems <= self._translated)
            or (not name.known and self.has_pinyin(written))
            or (is_sounded and any(sounds_like(piece, written) for piece in self._sounded))
        )

    def _has_chinese(self, name: Name, written: str) -> bool:
        bare = written.rstrip("省市州县区镇村岛") if len(written) > 2 else written
        if bare in self.text or (len(bare) > 3 and is_everyday(bare[:2]) and bare[2:] in self.text):
            return True
        if all(_SHORT.get(char) in self.known for char in written):
            return True
        meanings = translations(written) or translations(bare)
        spelled = "".join(pinyin(bare))
        if not name.known and is_everyday(written):
            return True  # The tagger takes many everyday words for names.
        there = set(terms(self.unknown))
        if any(there.issuperset(meaning.split()) for meaning in meanings):
            return True
        runs = [[self.unknown[name.start : name.end] for name in run] for run in name_runs(self.unknown)]
        words = [word for run in runs for word in run if not has_unspaced(word)]
        pairs = [first + second for run in runs for first, second in pairwise(run)]
        if spelled in map(str.lower, words + pairs):
            return True
        # A neighbouring character is easily taken for part of a foreign name.
        trimmed = (bare, bare[bare[0] in _STRAYS :], bare[:-1] if bare[-1] in _STRAYS else bare)
        pieces = {piece for piece in trimmed if len(piece) > 1}
        is_native = name.known or any(spelled.startswith(meaning.replace(" ", "")) for meaning in meanings)
        if is_native:
            return False
        is_foreign = set(bare) <= set(SOUND_CHARACTERS)
        partly = len(bare) > 2 and not meanings
        return (
            (is_foreign and any(piece in self.text for piece in pieces))
            or any(sounds_like(bare, pair) for pair in pairs)
            or any(sounds_like(p, word, partly=partly and len(p) > 2) for p in pieces for word in words)
        )

    @cached_property
    def _translated(self) -> set[str]:
        return english_terms(self.unknown)

    @cached_property
    def _spelled(self) -> tuple[str, dict[int, int]]:
        syllables = pinyin(self._compact)
        return "".join(syllables), {
            start: place for place, start in enumerate(accumulate(map(len, syllables), initial=0))
        }

    @cached_property
    def _sounded(self) -> set[str]:
        return {
            run[start : start + size]
            for run in re.findall(f"[{SOUND_CHARACTERS}]{{2,}}", self.unknown)
            for start in range(len(run) - 1)
            for size in range(2, LONGEST_SOUNDED + 1)
        }
