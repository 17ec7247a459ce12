"""A story's summary, made of its reports' own sentences."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from pipeline.briefing.summary.salience import Sentence, read
from pipeline.briefing.summary.source_text import SourceText
from pipeline.text.excerpt import Excerpt
from pipeline.text.facts import facts_of, name_terms
from pipeline.text.language import language_of
from pipeline.text.prose import is_whole
from pipeline.text.terms import terms

FEWEST, MOST = 3, 5
MOST_REPORTS = 6
_AIM = {"en": 50, "zh": 170}  # Words or characters: about what a writer's summary takes.
_LIMIT = {"en": 700, "zh": 340}  # Characters: one phone screen.
_REPEAT = 0.6  # A sentence with this share of its terms in another says the same.
_RETOLD = 0.35  # Another outlet says the same in its own words, so less overlap gives it away.
_SAME_EVENT = 0.5
_OPENERS = 3
_SHORTLIST = 30
_BEAM = 3


def summarise(articles: Sequence[SourceText], language: str) -> list[Excerpt]:
    """Three to five sentences, the event first, from reports given with the leading one first.

    There are fewer only when no more can stand, and none for bare headlines.
    """
    reports = read_reports(articles, language)
    # A cut-off teaser is shown only if no report has a whole sentence.
    reports = [report for report in reports if is_whole(report[0].excerpt.text)] or reports[:1]
    if not reports:
        return []
    lead, *others = reports
    titles = {article.id: article.title for article in articles}
    # A story can hold a look-alike event, whose facts must not be told as this one's.
    if len(lead) >= FEWEST:
        others = [report for report in others if _tell_one_event(lead, report, titles)]
    # One writer's sentences read better together, and each report's first only restates the event.
    borrowed = [replace(s, worth=s.worth * (0.4 if s is r[0] else 0.8)) for r in others for s in r]
    title = titles[lead[0].excerpt.article_id]
    limit = _LIMIT[lead[0].language]
    openers = sorted((s for s in lead if len(s.excerpt.text) <= 2 * limit), key=_opening_merit, reverse=True)
    best: list[Sentence] = []
    # Long sentences may leave no room for a third; the length gives way before the count does.
    for room in (limit, 2 * limit):
        for opener in [s for s in openers[:_OPENERS] if not s.leans] or lead[:1]:
            later = [s for s in lead if s.place > opener.place]
            best = max(best, _choose(opener, later + borrowed, title, room), key=len)
            if len(best) >= FEWEST:
                return [sentence.excerpt for sentence in best]
    return [sentence.excerpt for sentence in best]


def key_sentences(article: SourceText, share: float = 0.2) -> list[Excerpt]:
    """The weightiest `share` of an article's sentences, from anywhere in it, in their own order."""
    sentences = read(article)
    wanted = max(MOST, math.ceil(share * len(sentences)))
    kept = sorted(sentences, key=_opening_merit, reverse=True)[:1]
    for sentence in sorted(sentences, key=lambda s: -s.worth):
        if len(kept) < wanted and not repeats(sentence, kept):
            kept.append(sentence)
    return [sentence.excerpt for sentence in sorted(kept, key=lambda s: s.place)]


def read_reports(articles: Sequence[SourceText], language: str) -> list[list[Sentence]]:
    """The weighed sentences of the first few readable reports, all in one language: `language` if any is."""
    ordered = sorted(articles, key=lambda article: language_of(article.text) != language)
    reports = list(islice(filter(None, map(read, ordered)), MOST_REPORTS))
    reports = [report for report in reports if report[0].language == reports[0][0].language]
    if len(reports) < 2:
        return reports
    # What the other outlets also say is more likely the core of the event.
    told_by = Counter(term for report in reports for term in _terms(report))

    def agreed(sentence: Sentence) -> Sentence:
        echo = sum(told_by[term] - 1 for term in sentence.terms) / len(sentence.terms) / (len(reports) - 1)
        return replace(sentence, worth=sentence.worth * (0.5 + echo))

    return [[agreed(sentence) for sentence in report] for report in reports]


def repeats(sentence: Sentence, others: Iterable[Sentence]) -> bool:
    """Whether it says again what one of the others says."""
    for other in others:
        share = _REPEAT if other.excerpt.article_id == sentence.excerpt.article_id else _RETOLD
        if len(sentence.terms & other.terms) >= share * min(len(sentence.terms), max(len(other.terms), 6)):
            return True
    return False


def _tell_one_event(one: list[Sentence], other: list[Sentence], titles: dict[int, str]) -> bool:
    """Whether they share their subject, their main points, the names that they open with, and their day."""
    # Each report, with all the terms of the other.
    sides = [
        (report, _terms(beside).union(terms(titles[beside[0].excerpt.article_id])))
        for report, beside in ((one, other), (other, one))
    ]
    if all(_share(_terms(report[:MOST]), there) < _SAME_EVENT for report, there in sides):
        return False
    for report, there in sides:
        # Notices from one template differ in little but whom most of their sentences name.
        uses = Counter(term for sentence in report for term in sentence.terms & report[0].terms - there)
        has_own_subject = max(uses.values(), default=0) >= max(FEWEST, len(report) / 2)
        if has_own_subject or _share(name_terms(report[0].excerpt.text), there) < _SAME_EVENT:
            return False
    days = [{day for s in report[:FEWEST] for day in facts_of(s.excerpt.text).days} for report, _ in sides]
    return not (all(days) and days[0].isdisjoint(days[1]))


def _share(wanted: set[str], there: set[str]) -> float:
    return len(wanted & there) / len(wanted) if wanted else 1


def _opening_merit(sentence: Sentence) -> tuple[bool, float]:
    """The event is usually in the first sentence, but not if that is a teaser, a question or a greeting."""
    fullness = min(1.0, sentence.length / (_AIM[sentence.language] / 4))
    earliness = sentence.features["early"] ** 0.85 * (1 - 0.5 * sentence.features["depth"])
    return not sentence.leans, sentence.weight * earliness * fullness


def _choose(opener: Sentence, pool: list[Sentence], title: str, room: int) -> list[Sentence]:
    """A beam search for the sentences that hold the most worth for their length, in the pool's order."""
    pool = [s for s in pool if not repeats(s, [opener])]
    shortlist = sorted(range(len(pool)), key=lambda n: (pool[n].leans, -pool[n].weight))[:_SHORTLIST]
    shortlist += [n + 1 for n in [-1, *shortlist] if n + 1 < len(pool) and pool[n + 1].leans]

    def summary(picks: Iterable[int]) -> list[Sentence]:
        return [opener, *(pool[n] for n in picks)]

    def value(picks: tuple[int, ...]) -> float:
        return _value(summary(picks), title)

    best: tuple[int, ...] = ()
    beam = [best]
    for size in range(2, MOST + 1):
        grown = {tuple(sorted((*p, n))) for p in beam for n in shortlist if _fits(pool[n], summary(p), room)}
        beam = sorted(sorted(grown), key=value, reverse=True)[:_BEAM]
        if beam and (size <= FEWEST or value(beam[0]) > value(best)):
            best = beam[0]
    return summary(best)


def _fits(sentence: Sentence, chosen: list[Sentence], room: int) -> bool:
    return (
        (not sentence.leans or any(sentence.follows(other) for other in chosen))
        and sum(len(s.excerpt.text) for s in [*chosen, sentence]) <= room
        and not repeats(sentence, chosen)
    )


def _value(chosen: list[Sentence], title: str) -> float:
    """Like the F-score to be expected against a writer's summary."""
    aim = _AIM[chosen[0].language]
    said: set[str] = set()
    named: set[str] = set()
    gain = 0.0
    for sentence in chosen:
        fresh = 1 - 0.6 * len(sentence.terms & said) / len(sentence.terms)
        has_stranger = any(name not in title for name in sentence.assumes - named)
        gain += sentence.weight * sentence.length * fresh * (0.6 if has_stranger else 1)
        said |= sentence.terms
        named |= sentence.introduces
    # A scrap such as "It worked." is charged as a short sentence, or it would be a cheap way to reach three.
    cost = sum(max(sentence.length, aim / 5) for sentence in chosen)
    return math.pow(gain, 0.77) / (cost + aim)  # Each further word of overlap is harder to get.


def _terms(sentences: Iterable[Sentence]) -> set[str]:
    return {term for sentence in sentences for term in sentence.terms}
