"""Reads a question: the things it is about, in both languages, and the kind of answer it wants."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pipeline.text.facts import normalised
from pipeline.text.glossary import LONGEST_PHRASE, translations_of_key
from pipeline.text.language import HAN
from pipeline.text.names import forms_of, known_names
from pipeline.text.terms import UNSPACED, has_unspaced, terms

MOST_CONCEPTS = 40

Form = tuple[str, ...]

_ASKING_EN = re.compile(
    r"\b(?:[Ww]ho(?:['’]s)?|[Hh]ow (?:many|much|come|long|big|large|far|fast|old|high|tall|deep|soon)|"
    r"(?:kind|type|sort) of|(?:tell|show|give) (?:me|us)|[Pp]lease"
    r"|[Cc]an you|(?:right )?now|currently|anyone|anybody|recently|lately|reportedly|exactly)\b"
)
_ASKING_ZH = re.compile(
    r"为什么|为何|什么时候|什么样|什么|怎么样|怎么|怎样|如何|多[少久大长高远深]"
    r"|哪一?[个些里儿位家年天种部项]?|何时|何地|是否"
    r"|有没有|请问|告诉我|最近|[谁啥吗呢]"
)
_PARTICLES = frozenset(
    [
        *"的了是在有和与及或被把对为从到于以由将会都也还又就而这那它他她其之个些几一中上下里时着过得地所等叫",
        *"要能可给向让使来去做用第年月日我你该种次名位何啊呀吧后前",
        *re.findall("..", "一个一种这个那个这些这样他们它们我们可以关于以及进行时候一下其中现在目前有人"),
    ]
)
_KINDS = {
    "date": r"\bwhen\b(?: (?:was|is|did|does|do|will|were|are|has)\b|\W*$)"
    r"|\b(?:what|which) (?:year|date|day|month)"
    r"|什么时[候间]|何时|哪一?[年天]|几月|几号|(?:时间|日期)\W*(?:是|$)",
    "number": r"\bhow (?:many|much|long|old|far|big|large|high|fast)|\bwhat (?:percent|share|age)"
    r"|多[少久大长高远]"
    r"|几(?!乎)|\b(?:price|cost|number|percentage|amount) of|(?:价格|售价|数量|人数|收入|票房|销量)\W*$",
    "reason": r"\bwhy\b|\bwhat caus|\breason|为什么|为何|原因",
    "name": r"\bwho(?:m|se)?\b|\bwhich\b|\bwhere\b|\bname\b|\bcalled\b|谁|哪|叫什么",
}
_RUN = re.compile(f"([{UNSPACED}]+)")
_HAN = re.compile(f"[{HAN}]")


@dataclass(frozen=True)
class Concept:
    """One word of a question, with the ways that an article in each language might put it."""

    word: str
    forms: dict[str, tuple[Form, ...]]
    is_name: bool = False


@dataclass(frozen=True)
class Question:
    text: str
    language: str
    concepts: tuple[Concept, ...]
    kind: str  # "date", "number", "reason", "name" or "".


def read_question(text: str) -> Question:
    plain = normalised(text)
    kind = next((kind for kind, sign in _KINDS.items() if re.search(sign, plain, re.IGNORECASE)), "")
    subject = _ASKING_ZH.sub(" ", _ASKING_EN.sub(" ", plain))
    # One Chinese name does not make an English question Chinese, nor one English name the reverse.
    is_chinese = len(_HAN.findall(plain)) > 1.5 * len(re.findall(r"\b[a-z]{2,}", plain, re.ASCII))
    found = {concept.word: concept for concept in concepts_of(subject)}
    return Question(
        text,
        "zh" if is_chinese else "en",
        tuple(found.values())[:MOST_CONCEPTS],
        kind,
    )


def concepts_of(text: str) -> Iterator[Concept]:
    """Of a normalised text, in order."""
    start = 0
    for name in known_names(text):
        yield from _plain_concepts(text[start : name.start])
        start = name.end
        word = text[name.start : name.end]
        written = [word, *forms_of(name.key)]
        chinese = _forms(form for form in written if has_unspaced(form))
        english = _forms(form for form in written if not has_unspaced(form))
        yield Concept(word, {"en": english, "zh": chinese + english[:1]}, is_name=True)
    yield from _plain_concepts(text[start:])


def _plain_concepts(text: str) -> Iterator[Concept]:
    for number, part in enumerate(_RUN.split(text)):
        yield from _chinese(part) if number % 2 else _english(part)


def _english(text: str) -> Iterator[Concept]:
    stems = terms(text)
    names = set(terms(" ".join(re.findall(r"(?<=\S )\W?[A-Z]\S*|\w+[A-Z]\w*", text))))
    for at, stem in enumerate(stems):
        phrases = [
            " ".join(stems[start : start + size])
            for size in range(LONGEST_PHRASE, 0, -1)
            for start in range(max(0, at - size + 1), min(at, len(stems) - size) + 1)
        ]
        chinese = [word for phrase in phrases if not phrase.isdigit() for word in translations_of_key(phrase)]
        yield Concept(stem, {"en": ((stem,),), "zh": ((stem,), *_forms(chinese))}, stem in names)


def _chinese(run: str) -> Iterator[Concept]:
    for word in _words(run):
        english = tuple(tuple(meaning.split()) for meaning in translations_of_key(word))
        own = _forms([word])
        # What the dictionary lacks is a name, or a word of a third language: it is sought as written.
        yield Concept(word, {"en": english or own, "zh": own}, is_name=not english)


def _words(run: str) -> Iterator[str]:
    import rjieba

    words = rjieba.cut(run)
    at = 0
    while at < len(words):
        # The dictionary knows names and set phrases that the segmenter takes apart.
        size = next((n for n in (3, 2) if _is_listed(words[at : at + n])), 1)
        word = "".join(words[at : at + size])
        at += size
        if word in _PARTICLES:
            continue
        cuts = range(2, len(word) - 1) if not translations_of_key(word) else ()
        halves = ((word[:cut], word[cut:]) for cut in cuts)
        yield from next((pair for pair in halves if all(map(translations_of_key, pair))), (word,))


def _is_listed(words: list[str]) -> bool:
    joined = "".join(words)
    return _PARTICLES.isdisjoint(words) and bool(translations_of_key(joined))


def _forms(words: Iterable[str]) -> tuple[Form, ...]:
    return tuple(dict.fromkeys(form for word in words if (form := tuple(terms(word)))))
