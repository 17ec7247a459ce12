"""A story's timeline: its reports day by day, and the sentences that date what came before or is to come."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta, tzinfo

from pipeline.answers.answer import Answer
from pipeline.briefing.summary.extractive import repeats
from pipeline.briefing.summary.salience import Sentence
from pipeline.replies.retelling import instead
from pipeline.replies.sentence_roles import YEAR, looks_ahead
from pipeline.replies.story import Story, headline, quoting
from pipeline.search.passages import cite
from pipeline.text.dates import Date, find_dates
from pipeline.text.facts import normalised

MOST_STEPS = 6
_LEAST_BEARING = 0.7


def timeline(story: Story, zone: tzinfo) -> Answer:
    """A date that is worked out only orders the steps. What is shown is the date as its report wrote it."""
    latest_first = sorted(story.originals, key=lambda report: report.published, reverse=True)
    days = {report.published.astimezone(zone).date(): report for report in latest_first}
    kept = [min(days), *sorted(days)[1 - MOST_STEPS :]] if len(days) > 2 else []
    steps = {day: ("", headline(days[day])) for day in kept}
    chosen: list[Sentence] = []
    for sentence, day, written in sorted(_dated(story, zone), key=lambda found: -found[0].weight):
        if len(steps) < MOST_STEPS and day not in steps and not repeats(sentence, chosen):
            chosen.append(sentence)
            steps[day] = (
                f"{written} · ",
                cite(story.by_id[sentence.excerpt.article_id], sentence.excerpt.text),
            )
    if len(steps) < 2:
        return instead(story, "replies.no_timeline")
    labels, citations = zip(*(steps[day] for day in sorted(steps)), strict=True)
    answer = quoting(citations)
    labelled = (replace(s, text=label + s.text) for s, label in zip(answer.statements, labels, strict=True))
    return replace(answer, statements=tuple(labelled))


def _dated(story: Story, zone: tzinfo) -> Iterator[tuple[Sentence, date, str]]:
    """The sentences that have just one date, each with that day and its words for it."""
    sentences = [(s, find_dates(normalised(s.excerpt.text))) for report in story.reports for s in report]
    # "The 17th" is in the month that the reports first name with a day.
    month = next((found.month for _, dates in sentences for found in dates if found.day and found.month), 0)
    for sentence, dates in sentences:
        text = sentence.excerpt.text
        years = list(YEAR.finditer(text))
        if len(dates) > 1 or len(years) > 1 or sentence.leans or story.bearing(sentence) < _LEAST_BEARING:
            continue
        published = story.by_id[sentence.excerpt.article_id].published.astimezone(zone).date()
        spans = sorted([*(found[:2] for found in dates), *(year.span() for year in years)])
        if not spans or spans[-1][0] - spans[0][1] > 2:
            continue
        found = dates[0] if dates else Date(0, 0, month=1)
        found = found._replace(month=found.month or month)
        if not years:
            day = _nearest(found, published, 1 if looks_ahead(text) else -1)
        else:
            is_vague = not dates and int(years[0][0]) == published.year
            day = None if is_vague else _nearest(found, date(int(years[0][0]), 1, 1), 1)
        if day:
            yield sentence, day, text[spans[0][0] : spans[-1][1]]


def _nearest(found: Date, start: date, direction: int) -> date | None:
    for day in (start + timedelta(days=direction * count) for count in range(366)):
        if found.weekday:
            if day.isoweekday() == found.weekday:
                return day
        elif found.month in (0, day.month) and found.day in (0, day.day):
            return day if found.day else day.replace(day=1)
    return None
