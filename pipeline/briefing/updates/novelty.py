"""What new reports add to what a chat was already told."""

from collections import defaultdict
from collections.abc import Sequence
from math import isclose

from pipeline.briefing.summary.extractive import read_reports, repeats
from pipeline.briefing.summary.salience import Sentence
from pipeline.briefing.summary.source_text import SourceText
from pipeline.text.claims import Claim, claim_of
from pipeline.text.event_types import CASUALTIES, event_types_in
from pipeline.text.excerpt import Excerpt
from pipeline.text.language import language_of
from pipeline.text.prose import is_whole, past_dateline
from pipeline.text.sentences import sentences

MOST = 3
_TOLD_LIMIT = 16_000  # Characters, shared out among the texts. Reading them is half an update's cost.
# An independent report always differs in its colour, so past its main points only a name or figure counts.
_MAIN_POINTS, _LOOKED_AT = 4, 12
_OPENING = 7  # Sentences of a report, less those that were told word for word.
_BRIEF = 4  # In the other language, a report with no more of them than this may have its figure in any.
_ALIKE = 0.7
_LIMIT = {"en": 600, "zh": 280}  # Characters.
# The share of a sentence's terms that must be new. Rewording changes more Chinese pairs than English stems.
_FRESH = {"en": 0.5, "zh": 0.65}
_FEWEST_FRESH = {"en": 3, "zh": 6}
_ROUNDING = 0.05
# The share of new terms in a headline and lead. Between the two, it is a retelling if it restates a headline.
_FAMILIAR, _UNFAMILIAR = 0.48, 0.67
_RESTATED = 0.65
_FULL_HEADLINE = 5  # Terms. A shorter one names only the subject, which news on it names too.
_SMALL = 10  # Retellings count small things in passing: "two states", "a fourth wave".


class Told:
    """The claims of the articles that a chat has received."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.languages = {language_of(text) for text in texts}
        self.text = "\n".join(texts)
        self.by_term: defaultdict[str, list[Claim]] = defaultdict(list)
        self.numbers: set[float] = set()
        self.names: set[str] = set()
        self.days: set[str] = set()
        told = [sentences(text[: _TOLD_LIMIT // len(texts)]) for text in texts]
        for sentence in {s for said in told for s in said}:
            self.add(claim_of(sentence))
        self.headlines = [claim_of(said[0]).terms for said in told if said]
        self.headline_event_types = event_types_in("\n".join(said[0] for said in told if said))
        # Further down, a report tells of other cases and of what came long before.
        self.event_types = event_types_in("\n".join(s for said in told for s in said[:_OPENING]))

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
        if not facts_only and self.is_followed_by(sentence):
            return True
        if language not in self.languages:  # Wording cannot be compared across languages, but figures can.
            return bool(self.new_figures(sentence))
        fresh = sum(term not in self.by_term for term in claim.terms)
        new_name = bool(claim.facts.names - self.names)
        needed = max(_FEWEST_FRESH[language], (_FRESH[language] - 0.15 * new_name) * len(claim.terms))
        if fresh >= needed and (new_name or not facts_only):
            return True
        return bool(self.new_figures(sentence)) or self.is_overtaken_by(claim)

    def is_followed_by(self, sentence: str) -> bool:
        """Whether it tells of another day, or of a turn that the story had not taken."""
        # "Tuesday" may well be "the 8th", so a day is compared only with days that are written its way.
        ways = {day.isdigit() for day in self.days}
        days = claim_of(sentence).facts.days - self.days
        return any(day.isdigit() in ways for day in days) or bool(event_types_in(sentence) - self.event_types)

    def new_figures(self, sentence: str) -> set[float]:
        claim, known = claim_of(sentence), self.numbers
        # A figure is known only from a sentence on the same matter: 12 injured is not 12 dead.
        if language_of(sentence) in self.languages:
            known = {number for told in self._related(claim) for number in told.facts.numbers}
        return {number for number in claim.facts.numbers if not _among(number, known)}

    def is_departed_from(self, opening: str) -> bool:
        """Whether it is in words of its own, and does more than reword a headline that was told."""
        own, language = claim_of(opening).terms, language_of(opening)
        fresh = len(own - self.by_term.keys())
        if language not in self.languages or fresh < max(_FEWEST_FRESH[language], _FAMILIAR * len(own)):
            return False
        full = (headline for headline in self.headlines if len(headline) >= _FULL_HEADLINE)
        return fresh >= _UNFAMILIAR * len(own) or all(len(h & own) < _RESTATED * len(h) for h in full)

    def is_overtaken_by(self, claim: Claim) -> bool:
        """Whether it says what was told, but with another figure or the other way round."""
        alike = [told for told in self._related(claim) if claim.likeness(told) >= _ALIKE]
        has_new_figure = any(not _among(number, self.numbers) for number in claim.facts.numbers)
        if has_new_figure and any(told.facts.numbers for told in alike):
            return True
        return bool(alike) and all(told.denies != claim.denies for told in alike)

    def _related(self, claim: Claim) -> set[Claim]:
        return {told for term in claim.terms for told in self.by_term.get(term, ())}


def whats_new(articles: Sequence[SourceText], told_texts: Sequence[str], language: str = "") -> list[Excerpt]:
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
        said = [sentence.excerpt.text for sentence in opening]
        if opening and _moves_on(titles[opening[0].excerpt.article_id], said, told):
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
    told = Told(told_texts)
    return told.lacks(title) and _moves_on(title, [], told)


def _moves_on(title: str, opening: list[str], told: Told) -> bool:
    """A report leads with its news. Any retelling has words of its own, and some detail further down."""
    title = title[past_dateline(title, 0, len(title)) :]
    lead = opening[:1]
    is_foreign = language_of(title + "".join(lead)) not in told.languages
    front = opening if is_foreign and len(opening) <= _BRIEF else lead
    return (
        told.is_departed_from("\n".join([title, *lead]))
        # Ministers' resignations in the told text do not make the premier's old news.
        or bool(event_types_in(title) - told.headline_event_types)
        or any(map(told.is_followed_by, [title, *opening[:2]]))
        or bool(told.new_figures(title))
        or any(n >= _SMALL for text in front for n in told.new_figures(text))
        or any(told.new_figures(text) and event_types_in(text) & CASUALTIES for text in opening[:2])
        or any(told.is_overtaken_by(claim_of(text)) for text in opening)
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
