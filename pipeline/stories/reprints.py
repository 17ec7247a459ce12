"""Whether two texts are one text, printed twice."""

from collections.abc import Sequence

from rapidfuzz.distance import Indel

from pipeline.labels.clutter import is_clutter
from pipeline.text.facts import facts_of
from pipeline.text.prose import is_whole, prose_spans
from pipeline.text.terms import terms

_FEWEST_TERMS = 25
_CHARACTERS_READ = 30_000
_RUN = 6  # Terms in a row that mark where the common text starts and ends.
# Credits, bylines and sign-offs, in terms and as a share of the text.
_EDGE_TERMS, _EDGE_SHARE, _MOST_EDGE_TERMS = 15, 0.1, 60
_LEAD_CHARACTERS, _NEW_TERMS = 1000, 2


def has_substance(text: str) -> bool:
    return len(terms(text[:1000])) >= _FEWEST_TERMS


def is_reprint(titles: Sequence[str], texts: Sequence[str]) -> bool:
    """Strict, as the errors are unequal: a missed reprint still joins the story, while a false one is hidden.

    Posts written from a template differ in the middle, or in their figures. Reprints differ at the edges.
    """
    if max(map(len, texts)) > _CHARACTERS_READ:
        return texts[0] == texts[1]
    first, second = (terms(text) for text in texts)
    runs = [block for block in Indel.opcodes(first, second) if block.tag == "equal"]
    long_runs = [run for run in runs if run.src_end - run.src_start >= _RUN]
    if not long_runs:
        return False
    cores = (
        first[long_runs[0].src_start : long_runs[-1].src_end],
        second[long_runs[0].dest_start : long_runs[-1].dest_end],
    )
    common = min(map(len, cores))
    edges = max(len(first) - len(cores[0]), len(second) - len(cores[1]))
    if common < _FEWEST_TERMS or edges > min(
        _MOST_EDGE_TERMS, max(_EDGE_TERMS, _EDGE_SHARE * common), common / 2
    ):
        return False
    if Indel.distance(*cores) > common / 50:
        return False
    if _has_new_lead(titles[0], texts[0], second) or _has_new_lead(titles[1], texts[1], first):
        return False
    edited = set(cores[0]) ^ set(cores[1])
    facts = [facts_of(f"{title}\n{text}") for title, text in zip(titles, texts, strict=True)]
    other_names = {term for name in facts[0].names ^ facts[1].names for term in terms(name)}
    if any(term in other_names or term[0].isdigit() for term in edited):
        return False
    return not (_clash(facts[0].numbers, facts[1].numbers) or _clash(facts[0].dates, facts[1].dates))


def _has_new_lead(title: str, text: str, other: Sequence[str]) -> bool:
    """Agencies top an old report with news, which unlike a credit bears on the headline or has a figure."""
    opening = (text[start:end] for start, end in prose_spans(text[:_LEAD_CHARACTERS], title))
    lead = next((sentence for sentence in opening if not is_clutter(sentence)), "")
    new = set(terms(lead)).difference(other)
    is_to_the_point = not new.isdisjoint(terms(title)) or any(term[0].isdigit() for term in new)
    return is_whole(lead) and len(new) >= _NEW_TERMS and is_to_the_point


def _clash(first: frozenset[object], second: frozenset[object]) -> bool:
    """Each says something that the other does not."""
    return bool(first - second) and bool(second - first)
