"""What the dictionary tells the checker: which words are names, and what the others mean."""

import re
from collections.abc import Iterator
from functools import cache

from pipeline.text.glossary import described_by, is_proper, translations
from pipeline.text.language import HAN
from pipeline.text.names import (
    SOUND_CHARACTERS,
    SURNAMES,
    Name,
    find_names,
    forms_of,
    is_ordinary,
    known_names,
    plain_key,
)
from pipeline.text.terms import has_unspaced, terms
from pipeline.text.transliteration import pinyin

# The dictionary capitalises weekdays, currencies and institutions too.
_CAPITALISED_BY_CUSTOM = re.compile("^(?:周|星期).$|[月元镑里尺币方文语部院局会节人分教桥网]$")
_TITLED = re.compile(f"(?:研究员|[析程]师|专家|主任|主持人)([{SURNAMES}][{HAN}])")
_MISREAD = re.compile(
    "(?<=[将已定曾])于|中[东西南北]部"
)  # 于 is no surname in 将于, and 中东部 no Middle East.
_HAN_WORD = re.compile(f"[{HAN}]{{2,}}")


def english_terms(text: str) -> set[str]:
    """The terms of every dictionary meaning of the Chinese words in a text."""
    words = {text[start : start + size] for start in range(len(text)) for size in (2, 3, 4)}
    chinese = (word for word in words if _HAN_WORD.fullmatch(word))
    return {term for word in chinese for meaning in translations(word) for term in meaning.split()}


def implied_terms(text: str) -> set[str]:
    """What the dictionary says of a text's names: a first name, a body's initials, a town's province."""
    import rjieba

    words = rjieba.cut(text) if has_unspaced(text) else []
    chinese = {"".join(words[start : start + size]) for start in range(len(words)) for size in (1, 2, 3)}
    for name in find_names(text, tagged=False):
        chinese.update(forms_of(name.key) if name.known else translations(text[name.start : name.end]))
    return {term for word in chinese if _HAN_WORD.fullmatch(word) for term in described_by(word)}


@cache
def countries() -> frozenset[str]:
    """As the keys of known names."""
    from babel import Locale

    names = (name for code, name in Locale("en").territories.items() if code.isalpha())
    return frozenset(found.key for name in names for found in known_names(name))


def _names(sentence: str) -> list[Name]:
    """With the dictionary's proper nouns, which outrank the tagger's guesses."""
    guessed = find_names(sentence)
    if not has_unspaced(sentence):
        return guessed
    import rjieba

    listed = [
        Name(start, end, word)
        for word, start, end in rjieba.tokenize(sentence)
        if len(word) > 1 and is_proper(word) and not _CAPITALISED_BY_CUSTOM.search(word)
    ]
    guessed = [name for name in guessed if not _MISREAD.match(sentence, name.start)]
    guessed += [Name(*m.span(1), m[1]) for m in _TITLED.finditer(sentence) if is_proper(m[1]) is None]
    inside = {
        place
        for word, start, end in rjieba.tokenize(sentence, hmm=False)
        if is_proper(word) is False or (word[0] == "本" and is_proper(word[1:]) is False)
        for place in range(start + 1, end)
    }
    # A guess can take half of the everyday word beside it: 理彼得森 in 经理/彼得森.
    spans = ((n.start + (n.start in inside), n.end - (n.end in inside)) for n in guessed if not n.known)
    # 沿海/地区 holds no 海地.
    guessed = [n for n in guessed if n.known and n.start not in inside] + [
        Name(a, b, plain_key(sentence[a:b]))
        for a, b in spans
        if a < b and (b - a > 1 or sentence[a] in SURNAMES)
    ]
    guessed = [n for n in guessed if n.known or not any(_overshoots(n, name) for name in listed)]
    found: list[Name] = []
    for name in sorted([*guessed, *listed], key=lambda name: (not name.known, name.start - name.end)):
        if all(name.end <= other.start or other.end <= name.start for other in found):
            found.append(name)
    return sorted(found)


def _overshoots(guess: Name, listed: Name) -> bool:
    """加勒比海西 is the Caribbean and the start of "south-west"."""
    return listed.end - listed.start > 3 and (guess.start, guess.end) == (listed.start, listed.end + 1)


def is_everyday(word: str) -> bool:
    """A dictionary word, two of them, or one with a character added: 每加仑 is 每 and 加仑."""
    proper = is_proper(word)
    if len(word) < 2 or proper is not None:
        return len(word) > 1 and (not proper or bool(_CAPITALISED_BY_CUSTOM.search(word)))
    may_be_a_name = word[0] in SURNAMES or set(word) <= set(SOUND_CHARACTERS)
    if len(word) == 4 and is_proper(word[:2]) is False and is_proper(word[2:]) is False:
        return True
    return len(word) > 2 and not may_be_a_name and False in (is_proper(word[1:]), is_proper(word[:-1]))


def is_compound_of(word: str, text: str) -> bool:
    """Whether it joins two everyday words, one of them for a character of the text: Greentown and 绿城."""
    halves = ((word[:cut], word[cut:]) for cut in range(4, len(word) - 3))
    parts = terms(" ".join(half for pair in halves if all(map(is_ordinary, pair)) for half in pair))
    return bool(parts) and any(part in translations(char) for char in set(text) for part in parts)


def institutions(sentence: str) -> list[str]:
    """Chinese names of firms and public bodies."""
    if not has_unspaced(sentence):
        return []
    import rjieba

    endings = (sentence[: m.end()][-size:] for m in re.finditer("[部局]", sentence) for size in range(4, 9))
    return [*(word for word, tag in rjieba.tag(sentence) if tag == "nt"), *filter(is_proper, endings)]


def has_everyday_translation(word: str) -> bool:
    found = translations(word)
    return bool(found) and not any(map(is_proper, found))


def is_chinese_place(word: str) -> bool:
    return any("".join(pinyin(chinese)).startswith(word.lower()) for chinese in translations(word))


def name_runs(sentence: str) -> Iterator[list[Name]]:
    """The names that stand side by side, as the words of one full name do."""
    run: list[Name] = []
    for name in _names(sentence):
        if run and sentence[run[-1].end : name.start] not in (" ", "-", "·"):
            yield run
            run = []
        run.append(name)
    if run:
        yield run
