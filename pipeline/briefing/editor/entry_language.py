"""Which language an entry's headline and summary are in."""

from pipeline.briefing.entry import Entry
from pipeline.text.language import language_of, written_language


def of_headline(entry: Entry) -> str:
    """A headline is often too short to tell, so its article says which language other than Chinese."""
    return _written_in(
        entry.title, {report.id for report in entry.reports if report.title == entry.title}, entry
    )


def of_summary(entry: Entry) -> str:
    return _written_in(entry.summary, {excerpt.article_id for excerpt in entry.excerpts}, entry)


def _written_in(text: str, article_ids: set[int], entry: Entry) -> str:
    if language_of(text) == "zh":
        return "zh"
    known = (r.language for r in entry.reports if r.id in article_ids and r.language != "zh")
    return next(known, "") or written_language(text)
