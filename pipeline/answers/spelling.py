"""Writes a question as the articles would, so that its answer does not depend on how it was typed."""

import re
from collections import Counter
from itertools import pairwise
from string import ascii_lowercase

from sqlmodel import Session

from pipeline.text.facts import normalised
from pipeline.text.glossary import is_proper, translations
from pipeline.text.language import HAN, language_of
from pipeline.text.names import is_ordinary, known_names
from pipeline.text.terms import terms
from storage.indexes import fulltext
from storage.queries.reader import archive
from storage.queries.reader.archive import Bounds

_ARTICLES, _CHARACTERS = 4, 10_000  # What is read to learn a spelling.
_MOST_WORDS, _MOST_SLIPS = 40, 2
_SLIP_LENGTHS = range(4, 20)

_WORD = re.compile(r"(?<![A-Za-zÀ-ɏ'’])[A-Za-z]+(?![A-Za-zÀ-ɏ'’]t\b|[A-Za-zÀ-ɏ])")
_BESIDE_CHINESE = re.compile(f"(?<=[{HAN}，]) | (?=[{HAN}，])")
_ASKING = ("what", "when", "where", "which", "who", "why", "how", "many", "much", "does")
# Spoken forms of the question words. Neither the models nor `read_question` know them.
_SPOKEN = {
    r"\b(wh(?:at|en|ere|y|o)|how)['’]?s\b": r"\1 is",
    r"\b(wh(?:at|en|ere|y|o)|how)['’]d\b": r"\1 did",
    r"\b(wh(?:at|en|ere|y|o)|how)['’]ll\b": r"\1 will",
    r"\bhow come\b": "why",
    "啥": "什么",
    "咋(?!舌)": "怎么",
    "哪儿": "哪里",
    "多钱": "多少钱",
}


def respelled(session: Session, chat_id: int, typed: str) -> str:
    """A slip is one letter off a word of the articles, and is in neither them nor the dictionary."""
    text = " ".join(normalised(typed).split())
    for spoken, written in _SPOKEN.items():
        text = re.sub(spoken, written, text, flags=re.IGNORECASE)
    if language_of(text) == "zh":
        text = _BESIDE_CHINESE.sub("", text)
    words = _WORD.findall(text)[:_MOST_WORDS]
    # Capitals are kept if they tell some words from others.
    is_cased = any(map(str.islower, words)) and not all(map(str.islower, words[1:]))
    unknown = (w.lower() for w in words if len(w) in _SLIP_LENGTHS and not _is_in_dictionary(w.lower()))
    slips = [word for word in unknown if not fulltext.frequency(session, terms(word))][:_MOST_SLIPS]
    if not slips and (is_cased or not words):
        return text

    nearby = {slip: _one_letter_off(slip) for slip in slips}
    # Everyday words cost the most to search for, and matter only as the context of a slip.
    sought = [word for word in words if slips or not is_ordinary(word)]
    read = _nearest_words(session, chat_id, [*sought, *(word for near in nearby.values() for word in near)])
    common = [word for word, _ in Counter(read).most_common()]

    def mended(typed: re.Match[str]) -> str:
        near, is_name = nearby.get(typed[0].lower(), ()), is_cased and typed.start() and typed[0].istitle()
        meant = (word for word in (*_ASKING, *common) if word.lower() in near)
        return next((word for word in meant if not (is_name and word.islower())), typed[0])

    text = _WORD.sub(mended, text) if slips else text
    text = text if is_cased else _with_capitals(text.lower(), read, common)
    return re.sub(r"^[a-z]+\b", lambda first: first[0].title(), text)


def _nearest_words(session: Session, chat_id: int, sought: list[str]) -> list[str]:
    phrases = [(term,) for term in sorted(set(terms(" ".join(sought))))]
    ids = archive.matching(session, Bounds(chat_id), [phrases], _ARTICLES) if phrases else []
    return [w for d in archive.documents(session, chat_id, ids) for w in _WORD.findall(d.text[:_CHARACTERS])]


def _with_capitals(text: str, read: list[str], common: list[str]) -> str:
    """An everyday word has one only beside another word of its name, as in "Skerrow Sound"."""
    usual = {word.lower(): word for word in reversed(common)}
    asked = set(pairwise(_WORD.findall(text)))
    pairs = (pair for pair in pairwise(read) if pair[0].istitle() and pair[1].istitle())
    names = {f"{a} {b}" for a, b in pairs if (a.lower(), b.lower()) in asked and not is_ordinary(f"{a} {b}")}
    titled = _WORD.sub(lambda word: word[0].title(), text)
    listed = (titled[name.start : name.end] for name in known_names(titled))
    names.update(name for name in listed if " " in name or not (is_ordinary(name) or name.lower() in usual))
    paired = set(" ".join(names).split())

    def spell(found: re.Match[str]) -> str:
        word = found[0]
        if word in _ASKING or not terms(word):
            return word
        if word.title() in paired:
            return word.title()
        if is_ordinary(word):
            return word.upper() if usual.get(word) == word.upper() else word
        return usual.get(word, word.title() if all(map(is_proper, translations(word))) else word)

    return _WORD.sub(spell, text)


def _is_in_dictionary(word: str) -> bool:
    return is_ordinary(word) or bool(translations(word) or known_names(word.title()))


def _one_letter_off(word: str) -> set[str]:
    """With a letter added, dropped, changed or swapped. The first is seldom the wrong one."""
    near = set()
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        near |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        near |= {head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])}
    return near - {word}
