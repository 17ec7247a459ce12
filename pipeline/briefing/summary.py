"""A story's summary, made of its reports' own sentences."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from pipeline.briefing.salience import Sentence, read
from pipeline.briefing.sources import Source
from pipeline.text.excerpt import Excerpt
from pipeline.text.language import language_of
from pipeline.text.prose import is_whole
from pipeline.text.terms import terms

FEWEST, MOST = 3, 5
MOST_REPORTS = 6
_AIM = {"en": 50, "zh": 170}  # Words or characters: about what a writer's summary takes.
_LIMIT = {"en": 700, "zh": 340}  # Characters: one phone screen.
_REPEAT = 0.6  # A sentence with this share of its terms already said is a repeat.
_OPENERS = 8
_SHORTLIST = 30
P = dict(pw=0.75, rep=0.6, op=0.1, stranger=0.6, nov=0.6, beam=3, agree=1.0, other=0.85)


def summarise(articles: Sequence[Source], language: str) -> list[Excerpt]:
    """Three to five sentences, the event first, from reports given with the leading one first.

    There are fewer only when no more can stand, and none for bare headlines and suspect text.
    """
    reports = read_reports(articles, language)
    if not reports:
        return []
    # A teaser cannot open the summary when another report has a whole sentence to offer.
    lead = next((r for r in reports if is_whole(r[0].excerpt.text)), reports[0])
    title = next(article.title for article in articles if article.id == lead[0].excerpt.article_id)
    opener = _opener(lead, title)
    if opener is None:
        return []
    others = [s for report in reports if report is not lead for s in report if is_whole(s.excerpt.text)]
    pool = [s for s in lead if s is not opener] + [replace(s, worth=s.worth * P["other"]) for s in others]
    return [sentence.excerpt for sentence in _choose(opener, pool, title)]


def key_sentences(article: Source, share: float = 0.2) -> list[Excerpt]:
    """The weightiest `share` of an article's sentences, from anywhere in it, in their own order."""
    sentences = read(article)
    wanted = max(MOST, math.ceil(share * len(sentences)))
    kept: list[Sentence] = []
    said: set[str] = set()
    for sentence in sorted(sentences, key=lambda s: -s.worth):
        if len(kept) < wanted and not sentence.terms <= said:
            kept.append(sentence)
            said |= sentence.terms
    return [sentence.excerpt for sentence in sorted(kept, key=lambda s: s.place)]


def read_reports(articles: Sequence[Source], language: str) -> list[list[Sentence]]:
    """The weighed sentences of the first few readable reports, all in one language: `language` if any is."""
    ordered = sorted(articles, key=lambda article: language_of(article.text) != language)
    reports = list(islice(filter(None, map(read, ordered)), MOST_REPORTS))
    tongues = [language_of(" ".join(s.excerpt.text for s in report[:5])) for report in reports]
    reports = [report for report, tongue in zip(reports, tongues, strict=True) if tongue == tongues[0]]
    if len(reports) < 2:
        return reports
    # What the other outlets also say is more likely the core of the event.
    told_by = Counter(term for report in reports for term in _terms(report))

    def agreed(sentence: Sentence) -> Sentence:
        echo = sum(told_by[term] - 1 for term in sentence.terms) / len(sentence.terms) / (len(reports) - 1)
        return replace(sentence, worth=sentence.worth * (1 + P["agree"] * (echo - 0.5)))

    return [[agreed(sentence) for sentence in report] for report in reports]


def repeats(sentence: Sentence, others: Iterable[Sentence]) -> bool:
    """Whether it says again what one of the others says."""
    return any(
        len(sentence.terms & other.terms) >= P["rep"] * min(len(sentence.terms), max(len(other.terms), 6))
        for other in others
    )


def _opener(report: list[Sentence], title: str) -> Sentence | None:
    """The sentence that states the event: usually the first, but not after an anecdote or a greeting."""
    headline = set(terms(title))
    language = language_of(report[0].excerpt.text)

    def merit(sentence: Sentence) -> tuple[bool, float]:
        fullness = min(1.0, sentence.length / (_AIM[language] / 4))
        on_topic = len(sentence.terms & headline) / (len(headline) or 1)
        asks = sentence.features["question"] or sentence.assumes
        return not sentence.leans, (sentence.worth + P["op"] * on_topic) * fullness * (0.6 if asks else 1)

    return max((s for s in report if len(s.excerpt.text) <= _LIMIT[language]), key=merit, default=None)


def _choose(opener: Sentence, pool: list[Sentence], title: str) -> list[Sentence]:
    """A beam search for the sentences that hold the most worth for their length."""
    language = language_of(opener.excerpt.text)
    order = {id(sentence): number for number, sentence in enumerate([opener, *pool])}
    pool = [s for s in pool if not repeats(s, [opener])]
    pool = sorted(pool, key=lambda s: -s.worth)[:_SHORTLIST]
    beam, best = [[opener]], [opener]
    for size in range(2, MOST + 1):
        grown = {
            frozenset(map(id, [*chosen, s])): sorted([*chosen, s], key=lambda s: order[id(s)])
            for chosen in beam
            for s in pool
            if _fits(s, chosen, opener, language)
        }
        beam = sorted(grown.values(), key=lambda chosen: -_value(chosen, title, language))[: P["beam"]]
        if beam and (size <= FEWEST or _value(beam[0], title, language) > _value(best, title, language)):
            best = beam[0]
    return best


def _fits(sentence: Sentence, chosen: list[Sentence], opener: Sentence, language: str) -> bool:
    article = sentence.excerpt.article_id
    beside = {s.place for s in chosen if s.excerpt.article_id == article}
    earlier = article == opener.excerpt.article_id and sentence.place < opener.place
    size = sum(len(s.excerpt.text) for s in [*chosen, sentence])
    return (
        sentence.place not in beside
        and not earlier
        and (not sentence.leans or sentence.place - 1 in beside)
        and size <= _LIMIT[language]
        and not repeats(sentence, chosen)
    )


def _value(chosen: list[Sentence], title: str, language: str) -> float:
    """The expected overlap with a writer's summary, as an F-score."""
    said: set[str] = set()
    named: set[str] = set()
    gain = 0.0
    for sentence in chosen:
        fresh = 1 - P["nov"] * len(sentence.terms & said) / len(sentence.terms)
        strangers = any(name not in title for name in sentence.assumes - named)
        gain += sentence.worth * sentence.length * fresh * (P["stranger"] if strangers else 1)
        said |= sentence.terms
        named |= sentence.introduces
    # A scrap such as "It worked." is charged as a short sentence, or it would be a cheap way to reach three.
    cost = sum(max(sentence.length, _AIM[language] / 5) for sentence in chosen)
    return gain ** P["pw"] / (cost + _AIM[language])


def _terms(sentences: Iterable[Sentence]) -> set[str]:
    return {term for sentence in sentences for term in sentence.terms}
