"""Finds the articles that hold some words, in either language, each with a snippet."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from pipeline.search.citation import Citation
from pipeline.search.passages import cite
from pipeline.search.question import Form, concepts_of
from pipeline.search.retriever import Retriever
from pipeline.text.facts import normalised
from pipeline.text.language import written_language
from pipeline.text.sentences import sentences
from pipeline.text.terms import has_unspaced, letters, possible_stems, stems, terms
from storage.queries.reader.archive import Bounds, Document

MOST_WORDS = 32
LONGEST_SNIPPET = 240
_TRANSLATIONS = 4
_PHRASE_CANDIDATES = 200
_QUOTED = re.compile(r"[\"“”「『«]([^\"“”「」『』«»]+)[\"“”」』»]")

Groups = list[Sequence[Form]]


def search(retriever: Retriever, chat_id: int, query: str, limit: int) -> list[Citation]:
    """Every word must be there, and words in quotation marks must stand together as typed."""
    phrases = [phrase for phrase in _QUOTED.findall(query) if letters(phrase)]
    loose = _QUOTED.sub(" ", query)
    exact: Groups = [[tuple(found)] for phrase in phrases if (found := terms(phrase))]
    words = re.split(r"[\s,，、;；]+", loose)
    typed: Groups = [[tuple(found), *possible_stems(word)] for word in words if (found := terms(word))]
    # Chinese typed without spaces is also cut into words.
    concepts = list(concepts_of(normalised(loose)))[:MOST_WORDS]
    own, other = ("zh", "en") if has_unspaced(loose) else ("en", "zh")
    readings = [
        (exact + typed)[:MOST_WORDS],
        *(
            exact + [c.forms[language][:_TRANSLATIONS] for c in concepts if c.forms[language]]
            for language in (own, other)
            if concepts
        ),
    ]
    wanted = _PHRASE_CANDIDATES if phrases else limit + limit // 2
    as_typed, by_word, translated = [
        retriever.matching(Bounds(chat_id), groups, wanted) if groups and groups not in readings[:at] else []
        for at, groups in enumerate([*readings, [], []][:3])
    ]
    # Every third place goes to the other language, so that it is never crowded out.
    same = list(dict.fromkeys(as_typed + by_word))
    mixed = zip_longest(same[::2], same[1::2], (found for found in translated if found not in same))
    ids = [found for three in mixed for found in three if found][:wanted]
    documents = retriever.documents(chat_id, ids, limit, lambda document: _has_phrases(document, phrases))
    return [cite(document, _snippet(document, readings, phrases)) for document in documents]


def _has_phrases(document: Document, phrases: list[str]) -> bool:
    """The index holds stems without the small words between them."""
    text = letters(f"{document.title} {document.text}") if phrases else ""
    return all(letters(phrase) in text for phrase in phrases)


def _snippet(document: Document, readings: list[Groups], phrases: list[str]) -> str:
    """The first sentence that holds most of the words, above all those that the headline does not show."""
    language = written_language(document.text or document.title)
    headline = f" {' '.join(terms(document.title) + stems(document.title, language))} "
    weighted = [
        [(group, 1 if _holds(headline, group) else 2) for group in groups] for groups in readings if groups
    ]

    def share(text: str) -> float:
        found = f" {' '.join(terms(text) + stems(text, language))} "
        shares = (
            sum(n for g, n in groups if _holds(found, g)) / sum(n for _, n in groups) for groups in weighted
        )
        held = max(shares, default=0.0)
        return held if not phrases or letters(phrases[0]) in letters(text) else held / 2

    def best(texts: list[str]) -> str:
        top = (-1.0, "")
        for text in texts:
            top = max(top, (share(text), text), key=lambda pair: pair[0])
            if top[0] == 1:
                break
        return top[1]

    snippet = best(sentences(best(document.text.split("\n\n")))) or document.title
    if len(snippet) > LONGEST_SNIPPET:
        clauses = re.findall(rf".{{1,{LONGEST_SNIPPET}}}(?:[，；,; ]|$)|.{{1,{LONGEST_SNIPPET}}}", snippet)
        return best(clauses).strip()
    return snippet


def _holds(found: str, group: Sequence[Form]) -> bool:
    return any(
        form[0] in found if len(form) == 1 and has_unspaced(form[0]) else f" {' '.join(form)} " in found
        for form in group
    )
