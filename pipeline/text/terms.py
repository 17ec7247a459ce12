"""The terms that search and comparison see: English stems and overlapping pairs of Chinese characters.

Pairs need no dictionary, so a new name is found as surely as a common word, and a query is always cut
the same way as the article that holds it. A text in another language has that language's stems as well.
"""

import re
import unicodedata
from functools import cache, lru_cache
from operator import add

import opencc
import Stemmer

# Han, kana and hangul: scripts whose words are not set apart by spaces.
UNSPACED = (
    "\u3007\u3041-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U000323af"
)
LONGEST_TERM = 40

_UNSPACED_RUN = re.compile(f"([{UNSPACED}]+)")
# What is removed joins its neighbours: accents, soft hyphens, "1,200", "U.S.", "74th", "O'Neil", "Fed's".
_IGNORED = re.compile(
    r"[\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufeff]|(?<=\d),(?=\d{3}(?!\d))|(?<=\b[a-z])\.(?=[a-z]\b)"
    r"|(?<=\d)(?:st|nd|rd|th)\b|(?<=\w)['’](?:s|re|ve|ll|d|m)\b|(?<=[a-z])['’](?=[a-z])"
)
# "GPT5" is cut like "GPT-5", while short codes such as "H100" and "5G" stay whole.
_WORD = re.compile(r"\d+(?:\.\d+)+|[^\W\d_]{3,}|[^\W_]+")
# Words that are also names ("US", "WHO", "May") are left out of this list on purpose.
STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about also am an and any are as at be because been being but by could did do does for from had
        has have he her here him his how i if in into is it its me my of on or our she should so some such
        than that the their them then there these they this those to too very was we were what when where
        which while whom whose why will with would you your""",
    )
)
_LATIN_STEMMERS = (
    "ca",
    "cs",
    "da",
    "de",
    "es",
    "fi",
    "fr",
    "hu",
    "id",
    "it",
    "nl",
    "no",
    "pl",
    "pt",
    "ro",
    "sv",
    "tr",
)
_OTHER_STEMMERS = ("ar", "el", "ru")
STEMMED = frozenset(_LATIN_STEMMERS + _OTHER_STEMMERS)
_LETTERS = re.compile(rf"[^\W\d_{UNSPACED}]{{2,{LONGEST_TERM}}}")


def terms(text: str) -> list[str]:
    """The terms of a text in order, with repeats and without English stop words."""
    found: list[str] = []
    parts = _UNSPACED_RUN.split(simplified(text))
    for spaced, run in zip(parts[::2], [*parts[1::2], ""], strict=True):
        for chunk in spaced.split():
            found += _chunk_terms(chunk)
        found += map(add, run, run[1:]) if len(run) > 1 else run
    return found


def stems(text: str, language: str) -> list[str]:
    """The words as that language's stemmer cuts them, such as "de.bruck". The code keeps languages apart.

    They are added to `terms`, since a query is often too short to tell its language.
    """
    if language not in STEMMED:
        return []
    words = _LETTERS.findall(unicodedata.normalize("NFKC", text).lower())
    cut = (
        _IGNORED.sub("", unicodedata.normalize("NFKD", s))
        for s in Stemmer.Stemmer(language, 0).stemWords(words)
    )
    return [f"{language}.{stem}" for stem in cut if stem.isalpha()]


def possible_stems(word: str) -> list[tuple[str, ...]]:
    """Its stems in each language that it could be in."""
    languages = _LATIN_STEMMERS if re.search("[A-Za-z]", word) else _OTHER_STEMMERS
    # Stems leave out digits and Chinese, without which the word would match too much.
    is_plain = not (has_unspaced(word) or re.search(r"\d", word))
    return [found for language in languages if is_plain and (found := tuple(stems(word, language)))]


def simplified(text: str) -> str:
    """Traditional characters as simplified ones, each in its own place."""
    if not has_unspaced(text):
        return text
    return str(_converter().convert(text.encode(errors="replace").replace(b"\0", b" ").decode()))


def has_unspaced(text: str) -> bool:
    return not text.isascii() and _UNSPACED_RUN.search(text) is not None


@lru_cache(maxsize=50_000)
def _chunk_terms(chunk: str) -> tuple[str, ...]:
    plain = _IGNORED.sub("", unicodedata.normalize("NFKD", chunk).casefold())
    words = [word for word in _WORD.findall(plain) if word not in STOP_WORDS and len(word) <= LONGEST_TERM]
    # A stemmer must not be shared between threads, and is cheap to make.
    return tuple(Stemmer.Stemmer("english", 0).stemWords(words))


@cache
def _converter() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def letters(text: str) -> str:
    """What stays the same when text is copied: no spaces, punctuation, case or width."""
    return re.sub(r"[\W_]+", "", simplified(unicodedata.normalize("NFKC", text)).casefold())
