"""Whether a name in Chinese characters and one in Latin letters are the same name, by their sound."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from anyascii import anyascii

# Consonants that transcription does not tell apart share a letter: P for b and p, S for every hiss.
_SPELLINGS = {
    "^[aeiou]|^y": "A", "ph|f|v|w(?=[aeiouyh])": "F", "t?sch|tch|[szc][hz]|t[sz]|dg|[sjz]|c(?=[eiy])": "S",
    "th": "T", "x": "KS", "gh(?![aeiou])": "", "[gk]h|ck|[ckq]|g": "K", "[bp]": "P", "[dt]": "T", "l": "L",
    "r": "R", "m": "M", "n": "N", "h(?=[aeiouy])": "H", ".": "a",
}  # fmt: skip
_SPELLING = re.compile("|".join(f"({pattern})" for pattern in _SPELLINGS))
_SOUNDS = list(_SPELLINGS.values())
_INITIALS = {
    "b": "P", "p": "P", "f": "F", "w": "[FA]", "d": "T", "t": "T", "g": "K", "k": "[KS]", "h": "[HKS]",
    "j": "[SK]", "q": "[SK]", "x": "[SHK]", "z": "[SK]", "c": "S", "s": "[ST]", "l": "[LR]", "r": "[SRK]",
    "m": "M", "n": "N", "y": "[AS]?", "er": "[LR]", "wu": "[FA]?", "hua": "[HF]", "huai": "F",
}  # fmt: skip
_GIVEN_NAME = re.compile(r"(?:(?:[zcs]h|[b-df-hj-np-tw-z])[aeiou]{1,3}(?:ng?)?){1,2}")
# Characters that names read differently from everyday words.
_READINGS = {
    "曾": "zeng",
    "单": "shan",
    "解": "xie",
    "朴": "piao",
    "什": "shi",
    "勒": "le",
    "长": "chang",
    "都": "du",
    "行": "hang",
}


def pinyin(text: str) -> list[str]:
    """A syllable for each character."""
    return [_READINGS.get(char) or anyascii(char).lower() for char in text]


def is_pinyin(word: str) -> bool:
    """Whether it is spelled as a Chinese given name is, in one or two syllables."""
    return _GIVEN_NAME.fullmatch(word.lower()) is not None


def sounds_like(chinese: str, latin: str, *, partly: bool = False) -> bool:
    """泽连斯基 sounds like Zelensky. `partly` allows for a name of which only a piece was found."""
    pattern = _pattern(chinese)
    sounds = _consonants(latin)
    if (pattern.search if partly else pattern.fullmatch)(sounds):
        return True
    # A long name is still unmistakable with one sound left out.
    shorter = (sounds[:i] + sounds[i + 1 :] for i in range(1, len(sounds)))
    return len(chinese) > 2 and len(sounds) > 3 and any(map(pattern.fullmatch, shorter))


def sounds_near(chinese: str, latin: str) -> bool:
    """Looser, for two whole names: they start alike and share most consonants, as 卡努 and Khanun do."""
    ours, theirs = (
        _consonants("".join(pinyin(chinese)).replace("q", "j").replace("x", "s")),
        _consonants(latin),
    )
    ours, theirs = ours.replace("R", "L"), theirs.replace("R", "L")
    return len(theirs) > 2 and ours[:1] == theirs[0] and SequenceMatcher(None, ours, theirs).ratio() >= 0.75


@lru_cache(maxsize=4096)
def _consonants(latin: str) -> str:
    letters = re.sub(r"([b-df-hj-np-tv-z])\1", r"\1", re.sub("[^a-z]", "", anyascii(latin).lower()))
    return _SPELLING.sub(lambda match: _SOUNDS[(match.lastindex or 1) - 1], letters).replace("a", "")


@lru_cache(maxsize=4096)
def _pattern(chinese: str) -> re.Pattern[str]:
    parts = []
    for syllable in pinyin(chinese):
        start = _INITIALS.get(syllable) or _INITIALS.get(syllable[:1], "A?")
        glide = "F?" if "u" in syllable[1:-1] else ""
        end = "[NM]?K?" if syllable.endswith("ng") else "[NM]?" if syllable.endswith("n") else ""
        parts.append(start + glide + end)
    # An r, l or h after a vowel and a final stop are often left out, and "ts" is one sound.
    return re.compile("[RLH]?".join(parts).replace("T[RLH]?[ST]", "(?:T[RLH]?[ST]|S)") + "[RLH]?[TS]?")
