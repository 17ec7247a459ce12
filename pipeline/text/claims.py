"""A sentence reduced to what it asserts, so that two tellings can be compared."""

import re
from typing import NamedTuple

from pipeline.text.facts import Facts, facts_of
from pipeline.text.terms import terms

_DENIAL = re.compile(
    r"\b(?:not(?! only)|no(?!\.)|never|cannot|nobody|none|neither)\b|n['’]t\b"
    r"|没有?|沒有?|未(?![来來])|并非|並非|无法|無法|无人|不(?![仅僅但过過少断斷同久管论論])",
    re.IGNORECASE,
)


class Claim(NamedTuple):
    terms: frozenset[str]  # Without figures.
    facts: Facts
    denies: bool

    def likeness(self, other: "Claim") -> float:
        """The share of their wording that the two have in common, from 0 to 1."""
        return 2 * len(self.terms & other.terms) / (len(self.terms) + len(other.terms) or 1)


def claim_of(sentence: str) -> Claim:
    words = frozenset(term for term in terms(sentence) if not term[0].isdigit())
    return Claim(words, facts_of(sentence), bool(_DENIAL.search(sentence)))
