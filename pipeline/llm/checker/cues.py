"""A text as clauses of words, with the words that negate, rise, fall or foretell marked.

A fitted model marks a word by its letters and its dictionary meanings, so each language teaches the other.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from pipeline.llm.checker.dictionary import english_terms
from pipeline.models.text_classifier import Sample, TextClassifier
from pipeline.text.glossary import translations
from pipeline.text.language import HAN
from pipeline.text.sentences import sentences
from pipeline.text.terms import has_unspaced, simplified, terms

WEIGHTS = Path(__file__).with_name("cues.npz")

_CLAUSE_END = re.compile(
    r"[，；：;—–]|[,:](?!\d)|\b(?:but|while|whereas|although|though|because|after|despite|which|who)\b|但是?|而(?!且)"
)
_PIECE = re.compile(rf"[{HAN}]+|\d+(?:[.,]\d+)*|[^\W\d_{HAN}]+")
_CONTRACTION = re.compile(r"\b(wo|ca)n['’]t\b|(n['’]t)\b|(['’]ll)\b", re.IGNORECASE)
# Cue words that are no cue here.
_IDIOM = re.compile(
    r"(?i:\b(?:not (?:only|just)|or not|no matter|up to|(?:no )?(?:more|less|fewer) than|no later than)\b"
    r"|\bno\.(?= ?\d))|\bMay\b|(?<=\d )more\b"
)
# Phrases that work as one cue.
_PHRASES = (
    (re.compile(r"\bdeclin\w+(?= to [a-z])"), "refused"),
    (re.compile(r"\b(?:is|are) to\b"), "due"),
    (re.compile(r"\bno longer\b"), "not"),
)


class Word(NamedTuple):
    text: str
    cue: str  # "plain", or one of the labels of tests/training/cue_words.txt.
    keys: frozenset[str]  # What it shares with the same word elsewhere. A function word has none.
    meanings: frozenset[str]  # The same for a word in the other language.


Clause = tuple[Word, ...]


def clauses(text: str) -> list[Clause]:
    text = _IDIOM.sub(" ", _CONTRACTION.sub(_written_out, simplified(text)))
    for phrase, cue in _PHRASES:
        text = phrase.sub(cue, text)
    whole = (sentence for line in text.splitlines() for sentence in sentences(line))
    return [clause for each in whole for part in _CLAUSE_END.split(each) if (clause := tuple(_words(part)))]


def sample_of(word: str) -> Sample:
    meanings = translations(word)[:4]
    if has_unspaced(word):
        flags = [f"means:{term}" for meaning in meanings for term in meaning.split()]
        flags += [f"stem:{meaning}" for meaning in meanings]
    else:
        flags = [f"means:{char}" for meaning in meanings for char in meaning]
        flags += [f"stem:{term}" for term in terms(word)]
    return Sample(word, flags)


def _written_out(found: re.Match[str]) -> str:
    return (
        " will" if found[3] else " not" if found[2] else "will not" if found[1].lower() == "wo" else "cannot"
    )


def _words(clause: str) -> Iterator[Word]:
    for place, piece in enumerate(_PIECE.findall(clause)):
        if has_unspaced(piece):
            yield from _chinese_words(piece)
        else:
            word = _word(piece.lower())
            is_name = place > 0 and piece[0].isupper() and not clause.istitle() and word.cue != "negation"
            yield word._replace(cue="plain") if is_name else word


def _chinese_words(run: str) -> Iterator[Word]:
    import rjieba

    tagged = [(part, tag) for text, tag in rjieba.tag(run, False) for part in _halves(text)]
    for at, (text, tag) in enumerate(tagged):
        word = _word(text)
        if (
            text == "将"
            and not re.search("[还也都或]将|将会", run)
            and _marks_object([kind[0] for _, kind in tagged[at + 1 :]])
        ):
            word = word._replace(cue="prospect")
        yield (
            word._replace(keys=frozenset())
            if tag[0] in "upcy" or (tag in "dfqr" and len(text) == 1)
            else word
        )


def _halves(text: str) -> list[str]:
    """The segmenter keeps 成本上升 whole, which hides its rise."""
    halves = [text[:2], text[2:]]
    return (
        halves if len(text) == 4 and any(_word(half).cue in ("rise", "fall") for half in halves) else [text]
    )


def _marks_object(tags: list[str]) -> bool:
    """将 is no future in 将车开走, where a noun follows and the verb comes last."""
    return bool(tags) and (tags[0] in "nr" or (tags[0] not in "pd" and "n" in tags[:3] and tags[-1] == "v"))


@lru_cache(maxsize=20_000)
def _word(text: str) -> Word:
    if text[0].isdigit():
        return Word(text, "plain", frozenset(terms(text)), frozenset(terms(text)))
    odds = _model().probabilities(sample_of(text))
    cue = max(odds, key=odds.__getitem__)
    if has_unspaced(text):
        meanings = frozenset(term for meaning in translations(text) for term in meaning.split())
        # The dictionary lacks many compounds, but has their halves.
        return Word(text, cue, frozenset(terms(text)), meanings or frozenset(english_terms(text)))
    return Word(text, cue, frozenset(terms(text)), frozenset(terms(text)))


@cache
def _model() -> TextClassifier:
    return TextClassifier.load(WEIGHTS)
