"""Who reports a story, what each outlet adds, and where their figures differ."""

from collections import Counter
from itertools import combinations, product

from pipeline.answers.answer import REPORTS_DIFFER, Answer
from pipeline.answers.disagreement import disagree
from pipeline.briefing.summary.salience import Sentence, read
from pipeline.replies.story import Story, headline, opening, quoting, source_of
from pipeline.search.citation import Citation
from pipeline.search.passages import cite
from pipeline.text.prose import is_whole
from storage.queries.reader.archive import Document

MOST_OUTLETS = 5
_MAIN_POINTS = 12  # Of each report, the sentences whose figures are compared.
_SAME_MATTER = 0.3  # The share of their terms that two sentences have in common.


def independent(story: Story) -> list[Document]:
    """One report for each outlet that wrote its own. A reprint confirms nothing."""
    reports: dict[str, Document] = {}
    for report in story.originals:
        reports.setdefault(report.outlet, report)
    return list(reports.values())


def confirmation(story: Story) -> Answer:
    """How each outlet tells the event."""
    return quoting(map(opening, independent(story)[:MOST_OUTLETS]))


def outlets(story: Story) -> Answer:
    """From each outlet, the weightiest sentence that the others lack."""
    reports = independent(story)[:MOST_OUTLETS]
    if len(reports) < 2:
        return confirmation(story)
    sentences = [read(source_of(report)) for report in reports]
    told_by = Counter(term for report in sentences for term in {t for s in report for t in s.terms})

    def addition(report: Document, own: list[Sentence]) -> Citation:
        fit = [s for s in own if story.stands_alone(s) and is_whole(s.excerpt.text)]
        best = max(
            (s for s in fit if not story.has_seen(s.excerpt.text)),
            key=lambda s: (
                s.weight * story.bearing(s) ** 2 * sum(told_by[term] == 1 for term in s.terms) / len(s.terms)
            ),
            default=None,
        )
        return cite(report, best.excerpt.text) if best else headline(report)

    additions = list(map(addition, reports, sentences))
    # Outlets with only a headline often have the same one.
    distinct = [c for at, c in enumerate(additions) if all(c.quote != o.quote for o in additions[:at])]
    return quoting(distinct if len(distinct) > 1 else additions, "replies.each_adds")


def differences(story: Story) -> Answer:
    """Two figures for one thing, if there are any, and otherwise each outlet's headline."""
    reports = independent(story)[:MOST_OUTLETS]
    if len(reports) < 2:
        return confirmation(story)
    main = [[s for s in read(source_of(r))[:_MAIN_POINTS] if s.features["figures"]] for r in reports]
    for one, other in (pair for ours, theirs in combinations(main, 2) for pair in product(ours, theirs)):
        shared = len(one.terms & other.terms) / min(len(one.terms), len(other.terms))
        if shared >= _SAME_MATTER and disagree(one.excerpt.text, other.excerpt.text):
            return quoting(sorted(story.cited([one, other]), key=lambda c: c.published), REPORTS_DIFFER)
    return quoting(map(headline, reports), "replies.no_conflict")
