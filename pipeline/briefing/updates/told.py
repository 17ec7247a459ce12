"""What a chat has been told of a story, and what a sentence adds to it."""

from collections import defaultdict
from collections.abc import Sequence
from math import isclose

from pipeline.text.claims import Claim, claim_of
from pipeline.text.language import language_of
from pipeline.text.sentences import sentences

_TOLD_LIMIT = 16_000  # Characters, shared out among the texts. Reading them is half an update's cost.
_ALIKE, _RESTATED = 0.7, 0.55
# The share of a sentence's terms that must be new. Rewording changes more Chinese pairs than English stems.
_FRESH = {"en": 0.5, "zh": 0.65}
_FEWEST_FRESH = {"en": 3, "zh": 6}
_ROUNDING = 0.05


class Told:
    """The claims of the articles that a chat has received. Each text starts with its headline."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.languages = {language_of(text) for text in texts}
        self.text = "\n".join(texts)
        self.by_term: defaultdict[str, list[Claim]] = defaultdict(list)
        self.numbers: set[float] = set()
        self.names: set[str] = set()
        self.days: set[str] = set()
        told = [sentences(text[: _TOLD_LIMIT // len(texts)]) for text in texts]
        claims = {sentence: claim_of(sentence) for sentence in {s for said in told for s in said}}
        for claim in claims.values():
            self.add(claim)
        self.headlines = {said[0]: claims[said[0]] for said in told if said}
        self._details = set(claims.values()) - {claims[s] for said in told for s in said[:2]}
        # A headline with its lead, and their terms.
        self.openings = {
            " ".join(said[:2]): {term for s in said[:2] for term in claims[s].terms} for said in told if said
        }
        self.headline_terms = {term for claim in self.headlines.values() for term in claim.terms}
        self.opening_terms = {term for terms in self.openings.values() for term in terms}

    def add(self, claim: Claim) -> None:
        self.numbers |= claim.facts.numbers
        self.names |= claim.facts.names
        self.days |= claim.facts.days
        for term in claim.terms:
            self.by_term[term].append(claim)

    def lacks(self, sentence: str, *, facts_only: bool = False) -> bool:
        if sentence in self.text:
            return False
        claim, language = claim_of(sentence), language_of(sentence)
        if not facts_only and self.new_days(claim):
            return True
        if language not in self.languages:  # Wording cannot be compared across languages, but figures can.
            return bool(self.new_figures(sentence))
        fresh = sum(term not in self.by_term for term in claim.terms)
        new_name = bool(claim.facts.names - self.names)
        needed = max(_FEWEST_FRESH[language], (_FRESH[language] - 0.15 * new_name) * len(claim.terms))
        if fresh >= needed and (new_name or not facts_only):
            return True
        return bool(self.new_figures(sentence)) or self.is_overtaken_by(claim)

    def has_detail(self, sentence: str) -> bool:
        """Whether it rewords what was told below the lead. News can be in nearly the words of a lead."""
        claim = claim_of(sentence)
        details = self._related(claim) & self._details
        if not any(claim.likeness(told) >= _RESTATED and claim.denies == told.denies for told in details):
            return False
        return not (self.new_figures(sentence) or self.new_days(claim))

    def new_days(self, claim: Claim) -> set[str]:
        # "Tuesday" may well be "the 8th", so a day is compared only with days that are written its way.
        ways = {day.isdigit() for day in self.days}
        return {day for day in claim.facts.days - self.days if day.isdigit() in ways}

    def new_figures(self, sentence: str) -> set[float]:
        claim, known = claim_of(sentence), self.numbers
        # A figure is known only from a sentence on the same matter: 12 injured is not 12 dead.
        if language_of(sentence) in self.languages:
            known = {number for told in self._related(claim) for number in told.facts.numbers}
        return {number for number in claim.facts.numbers if not _among(number, known)}

    def is_overtaken_by(self, claim: Claim) -> bool:
        """Whether it says what was told, but with another figure or the other way round."""
        alike = [told for told in self._related(claim) if claim.likeness(told) >= _ALIKE]
        has_new_figure = any(not _among(number, self.numbers) for number in claim.facts.numbers)
        if has_new_figure and any(told.facts.numbers for told in alike):
            return True
        return bool(alike) and all(told.denies != claim.denies for told in alike)

    def _related(self, claim: Claim) -> set[Claim]:
        return {told for term in claim.terms for told in self.by_term.get(term, ())}


def _among(number: float, known: set[float]) -> bool:
    """A round figure may stand for an exact one that was told: "about 1,200" for 1,187."""
    is_round = number >= 100 and float(f"{number:.2g}") == number
    return number in known or (is_round and any(isclose(number, k, rel_tol=_ROUNDING) for k in known))
