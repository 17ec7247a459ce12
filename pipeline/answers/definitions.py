"""Finds sentences of the archive that say what a term is."""

import re
from collections.abc import Iterator

from pipeline.search.passages import Passage, split
from pipeline.search.question import read_question
from pipeline.text.names import is_ordinary
from pipeline.text.terms import has_unspaced, simplified, terms
from storage.database import Database
from storage.indexes import fulltext
from storage.queries.reader import archive
from storage.queries.reader.archive import Bounds

MOST_TERMS = 3
MOST_ARTICLES = 30
_LONGEST_TERM = 5  # In terms.
_MARKED = re.compile(r"\b[A-Z][A-Z\d]{1,7}(?=s?\b)|(?<=[“「\"])[^“”「」\"]{2,24}(?=[”」\"])", re.ASCII)
# The surest wording first. "§" stands for the term.
_WORDINGS = [
    r"§ (?:refers? to|means?|stands? for|is short for|(?:is|are) defined as|is (?:a|the) term)\b"
    r"|§(?:是指|指的是|的意思是|全称|即(?![将使便日可刻]))|所谓的?§[，是就]",
    r"(?:^|[,.] )(?:an? |the )?§ (?:is|are) (?:an?|the|when|what|\w+s)\b|§(?:是一[种类项个款家门]|就是)",
    r"(?:known as|called|dubbed|termed|,[”\"]? or) (?:an? |the )?§"
    r"|(?:[称叫][为作做之]|[简又俗]称)为?§|\w ?\(§\)",
    r"§(?:,| [—–-]) (?:an?|the|or|which (?:is|are|means?|\w+s))\b|§ ?\((?![\d§])[^()]{6,}\)"
    r"|§，(?:即|也就是|一种)",
]
_PATTERNS = [re.compile(wording) for wording in _WORDINGS]


def define(db: Database, chat_id: int, text: str) -> list[Passage]:
    """One sentence for the term, or for each hard term of a longer text, where the archive has one."""
    found = (_definition(db, chat_id, term) for term in _hard_terms(db, text))
    return list(dict.fromkeys(passage for passage in found if passage))


def _hard_terms(db: Database, text: str) -> list[str]:
    if len(terms(text)) <= _LONGEST_TERM:
        return [re.sub(r"^\W*(?:(?i:an?|the) )?|\W+$", "", text)]
    if has_unspaced(text):
        words = [c.word for c in read_question(text).concepts if len(c.word) > 2 and has_unspaced(c.word)]
    else:
        words = [word for word in re.findall(r"\b[a-z][a-z-]{4,}\b", text) if not is_ordinary(word)]
    with db.read() as session:
        rarest = sorted(filter(terms, words[:20]), key=lambda word: fulltext.frequency(session, terms(word)))
    return list(dict.fromkeys([*_MARKED.findall(text), *rarest]))[:MOST_TERMS]


def _definition(db: Database, chat_id: int, term: str) -> Passage | None:
    if not (phrase := terms(term)):
        return None
    with db.read() as session:
        ids = archive.matching(session, Bounds(chat_id), [[phrase]], MOST_ARTICLES)
        documents = archive.documents(session, chat_id, ids)
    words = r"[\s-]?".join(
        map(re.escape, re.split(r"[\s-]+", re.sub(r"(?<=[a-z]{3})s$", "", simplified(term))))
    )
    written = re.compile(rf"[“\"‘「]?(?<![a-z]){words}(?:e?s)?(?![a-z])[”\"’」]?", re.IGNORECASE)

    # What initials stand for says more than anything else about them.
    patterns = [_PATTERNS[0], _PATTERNS[2], *_PATTERNS[1::2]] if term.isupper() else _PATTERNS

    def defining() -> Iterator[tuple[int, Passage]]:
        for document in documents:
            for at, sentence in enumerate(split(document.title, document.text).texts):
                marked, count = written.subn("§", simplified(sentence))
                if count and not sentence.endswith(("?", "？")):
                    marked = marked.lower().replace("（", "(").replace("）", ")")
                    yield from (
                        (n, Passage(document, at, at)) for n, p in enumerate(patterns) if p.search(marked)
                    )

    return min(defining(), key=lambda pair: pair[0], default=(0, None))[1]
