"""What new reports add to what a chat was already told."""

from collections import defaultdict
from collections.abc import Sequence
from math import isclose

from pipeline.briefing.salience import Sentence
from pipeline.briefing.sources import Source
from pipeline.briefing.summary import read_reports, repeats
from pipeline.text.claims import Claim, claim_of
from pipeline.text.excerpt import Excerpt
from pipeline.text.language import language_of
from pipeline.text.prose import is_whole
from pipeline.text.sentences import sentences

MOST = 3
_TOLD_LIMIT = 200_000  # Characters, shared out among the texts.
# An independent report always differs in its colour, so past its main points only a name or figure counts.
_MAIN_POINTS, _LOOKED_AT = 4, 12
_OPENING = 7  # Sentences of a report, less those that were told word for word.
_BRIEF = 4  # A report with no more of them than this has no room for mere detail.
_ALIKE = 0.7
_LIMIT = {"en": 600, "zh": 280}  # Characters.
# The share of a sentence's terms that must be new. Rewording changes more Chinese pairs than English stems.
_FRESH = {"en": 0.5, "zh": 0.65}
_FEWEST_FRESH = {"en": 3, "zh": 6}
_ROUNDING = 0.05


class Told:
    """The claims of the articles that a chat has received."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.languages = {language_of(text) for text in texts}
        self.text = "\n".join(texts)
        self.by_term: defaultdict[str, list[Claim]] = defaultdict(list)
        self.numbers: set[float] = set()
        self.names: set[str] = set()
        self.days: set[str] = set()
        for sentence in {s for text in texts for s in sentences(text[: _TOLD_LIMIT // len(texts)])}:
            self.add(claim_of(sentence))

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
        if language not in self.languages:  # Wording cannot be compared across languages, but figures can.
            return any(not _among(number, self.numbers) for number in claim.facts.numbers)
        fresh = sum(term not in self.by_term for term in claim.terms)
        new_name = bool(claim.facts.names - self.names)
        needed = max(_FEWEST_FRESH[language], (_FRESH[language] - 0.15 * new_name) * len(claim.terms))
        if fresh >= needed and (new_name or not facts_only):
            return True
        # A figure is known only from a sentence on the same matter: 12 injured is not 12 dead.
        known = {number for told in self._related(claim) for number in told.facts.numbers}
        return any(not _among(number, known) for number in claim.facts.numbers) or self.is_overtaken_by(claim)

    def is_overtaken_by(self, claim: Claim) -> bool:
        """Whether it says what was told, but with another figure or the other way round."""
        alike = [told for told in self._related(claim) if claim.likeness(told) >= _ALIKE]
        has_new_figure = any(not _among(number, self.numbers) for number in claim.facts.numbers)
        if has_new_figure and any(told.facts.numbers for told in alike):
            return True
        return bool(alike) and all(told.denies != claim.denies for told in alike)

    def _related(self, claim: Claim) -> set[Claim]:
        return {told for term in claim.terms for told in self.by_term.get(term, ())}


def whats_new(articles: Sequence[Source], told_texts: Sequence[str], language: str = "") -> list[Excerpt]:
    """Up to three sentences that add something; none if the reports only say it again.

    They are in `language` if a report is, or else in that of the first report.
    """
    reports = read_reports(articles, language or language_of(articles[0].text)) if articles else []
    if not reports:
        return []
    told = Told(told_texts)
    titles = {article.id: article.title for article in articles}
    unseen: list[Sentence] = []
    for report in reports:
        opening = [s for s in report if _may_add(s, told, reports)][:_OPENING]
        if opening and _moves_on(titles[opening[0].excerpt.article_id], opening, told):
            unseen += opening
    chosen: list[Sentence] = []
    waiting = sorted(unseen, key=lambda s: -s.weight)[:_LOOKED_AT]
    for sentence in sorted(waiting, key=lambda s: s.leans):
        text = sentence.excerpt.text
        fits = sum(len(s.excerpt.text) for s in [*chosen, sentence]) <= _LIMIT[language_of(text)]
        stands = not sentence.leans or any(sentence.follows(s) for s in chosen)
        if chosen and (len(chosen) == MOST or not fits or not stands or repeats(sentence, chosen)):
            continue
        if told.lacks(text, facts_only=sentence not in waiting[:_MAIN_POINTS]):
            chosen.append(sentence)
            told.add(claim_of(text))
    return [sentence.excerpt for sentence in unseen if sentence in chosen]


def headline_adds(title: str, told_texts: Sequence[str]) -> bool:
    """For a report that is only a headline, or whose text cannot be shown."""
    return Told(told_texts).lacks(title)


def _moves_on(title: str, opening: list[Sentence], told: Told) -> bool:
    """A report leads with its news. Any retelling has some detail of its own further down."""
    said = [sentence.excerpt.text for sentence in opening]
    claims = [claim_of(text) for text in said]
    return (
        any(map(told.lacks, [title, *(said if len(said) <= _BRIEF else said[:1])]))
        or any(claim.facts.days - told.days for claim in claims[:2])
        or any(map(told.is_overtaken_by, claims))
    )


def _may_add(sentence: Sentence, told: Told, reports: list[list[Sentence]]) -> bool:
    text = sentence.excerpt.text
    alone = len(reports) == 1
    return text not in told.text and not _is_colour(sentence) and (alone or is_whole(text))


def _is_colour(sentence: Sentence) -> bool:
    return bool(sentence.features["question"]) or (sentence.features["quoted"] > 0.6 and sentence.place > 2)


def _among(number: float, known: set[float]) -> bool:
    """A round figure may stand for an exact one that was told: "about 1,200" for 1,187."""
    is_round = number >= 100 and float(f"{number:.2g}") == number
    return number in known or (is_round and any(isclose(number, k, rel_tol=_ROUNDING) for k in known))
