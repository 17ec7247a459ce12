"""Whole-word matching of a muted or followed subject, in any case or script."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

from pipeline.text.language import HAN
from pipeline.text.names import SOUND_CHARACTERS, Name, known_names
from pipeline.text.terms import UNSPACED, has_unspaced, simplified

_INVISIBLE = re.compile(r"[\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufeff\ufe0f]")
_DASH = re.compile(r"[\u2010\u2011\u00b7\u30fb\u2022]")
_LETTER = rf"[^\W\d_{UNSPACED}]"
_PART = re.compile(rf"{_LETTER}+|\d+|[^\s-]")
_HAN_WORD = re.compile(f"[{HAN}]+")
# A word with one of these after it is still about that word: 上海市, 美国队, 芯片股.
_ENDINGS = frozenset("市省县区州国人队军股业界厂商币价赛站局部方式版化性们")
_CONTEXT = 12


def mentions(text: str, subject: str) -> bool:
    """Whether the word or phrase stands in the text: "mac" is in 新款Mac发布 but not in "machine"."""
    pattern, name = _wanted(subject)
    if pattern is None:
        return False
    plain = _plain(text)
    if any(_is_word(plain, *found.span()) for found in pattern.finditer(plain)):
        return True
    # A well-known name is the same subject in the other language: Nvidia and 英伟达.
    if not name or has_unspaced(text) == has_unspaced(subject):
        return False
    return any(n.key == name and _is_word(simplified(text), n.start, n.end) for n in _known(text))


@lru_cache(maxsize=1024)
def _wanted(subject: str) -> tuple[re.Pattern[str] | None, str]:
    plain = _plain(subject).strip().strip("\"'“”「」《》")
    parts = _PART.findall(plain)
    if not parts:
        return None, ""
    # "GPT-5", "GPT 5" and "GPT5" are one word, but "the rapist" is not "therapist".
    pattern = re.escape(parts[0])
    for before, part in pairwise(parts):
        apart = re.match(_LETTER, before) and re.match(_LETTER, part)
        pattern += (r"[\s-]{1,4}" if apart else r"[\s-]{0,4}") + re.escape(part)
    if re.match(rf"{_LETTER}|\d", parts[0]):
        pattern = (
            rf"(?<!{_LETTER})(?<!\d){pattern}"
            if len(parts) == 1 or parts[0].isalpha()
            else rf"(?<!\d){pattern}"
        )
    if re.match(_LETTER, parts[-1]):
        pattern += rf"(?!{_LETTER})"
    elif parts[-1].isdigit():
        pattern += r"(?!\d)"
    written = simplified(subject.strip())
    names = known_names(written) or known_names(written.title()) or known_names(written.upper())
    return re.compile(pattern), next((n.key for n in names if n.end - n.start == len(written)), "")


@lru_cache(maxsize=16)  # One text is tried against each of a chat's subjects in turn.
def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _INVISIBLE.sub("", unicodedata.normalize("NFKD", text.replace("™", " ")).casefold())
    return simplified(_DASH.sub("-", unicodedata.normalize("NFC", bare)).replace("’", "'"))


@lru_cache(maxsize=16)
def _known(text: str) -> list[Name]:
    return known_names(simplified(text))


def _names(text: str) -> set[str]:
    return {name.key for name in _known(text)}


def _is_word(text: str, start: int, end: int) -> bool:
    """Chinese has no spaces, so a subject can turn up inside a word, or across two: 华为 in 才华为人."""
    if not _HAN_WORD.fullmatch(text, start, end):
        return True
    import rjieba

    at = max(0, start - _CONTEXT)
    for word in rjieba.cut(text[at : end + _CONTEXT], False):
        left, at = at, at + len(word)
        if left <= start and end <= at:
            return _is_part(text[left:start], text[start:end], text[end:at])
        # A longer subject is seldom there by chance, and the segmenter often cuts a new name wrongly.
        if end - start <= 2 and (left < start < at or left < end < at):
            return False
    return True


def _is_part(before: str, subject: str, after: str) -> bool:
    """Whether a longer word is about the subject: 北京大学 is about 北京, 罗马尼亚 not about 罗马."""
    import rjieba

    rests = [rest for rest in (before, "" if after in _ENDINGS else after) if rest]
    # In a name that is spelt by sound, the characters mean nothing.
    if any(set(rest + subject) <= set(SOUND_CHARACTERS) for rest in rests):
        return False
    if len(subject) > 2:
        return not (rests and _names(before + subject + after) - _names(subject) - _names(before + after))
    return all(len(rest) > 1 and rjieba.has_word(rest) for rest in rests)
