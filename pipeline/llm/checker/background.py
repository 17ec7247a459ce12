"""Keeps a model's general knowledge from saying anything about the event, where nothing could check it."""

import re
from collections.abc import Sequence

from pipeline.llm.checker.citations import may_show, read_cited
from pipeline.llm.prompt import Passage
from pipeline.text.facts import facts_of
from pipeline.text.terms import terms

MOST_SENTENCES = 2
LONGEST_TERM = 6  # A quote with more terms than this is a statement, and its names are the event's.

_REPORTING = re.compile(
    r"\b(?:today|yesterday|tomorrow|recently|now|currently|(?:this|last|next) (?:week|month|year)|said"
    r"|announced|reported|according to|was|were|had|will|the (?:article|report|company|incident|event)s?)\b"
    r"|今[天日年]|昨[天日]|明[天年]|去年|[本上下]周|近[日期]|最近|目前|日前|[此本这]次|宣布|报道|据悉|已经?|该公司",
    re.IGNORECASE,
)


def general_knowledge(
    text: str, question: str, quote: str, passages: Sequence[Passage], language: str
) -> str:
    """The sentences with no date, figure or report, and none of the event's names but the one asked about."""
    asked = facts_of(f"{question}\n{quote if len(terms(quote)) <= LONGEST_TERM else ''}", tagged=True)
    event = facts_of("\n".join([quote, *(part for passage in passages for part in passage)]), tagged=True)
    # An abbreviation is a term to explain, rather than someone in the story.
    abbreviations = {word.lower() for word in re.findall(r"(?<![A-Za-z])[A-Z]{3,}(?![a-z])", quote)}

    def is_general(sentence: str) -> bool:
        facts = facts_of(sentence, tagged=True)
        named = (facts.names & event.names) - asked.names - abbreviations
        return not (named or facts.dates or facts.numbers - asked.numbers or _REPORTING.search(sentence))

    kept = [c.text for c in read_cited(text) if may_show(c.text, language) and is_general(c.text)]
    return ("" if language == "zh" else " ").join(kept[:MOST_SENTENCES])
