"""An entry as a language model is shown it, and whether a cloud model may see it."""

from pipeline.briefing.entry import Entry
from pipeline.llm.job import Job
from pipeline.llm.prompt import cleaned

LONGEST_GIST = 320


def gist(entry: Entry) -> str:
    """The headline and the start of the built-in summary."""
    return cleaned(" — ".join([entry.title, *entry.sentences[:1]]))[:LONGEST_GIST]


def is_private(job: Job, entry: Entry) -> bool:
    """Whether its headline or its sentences come from a local-only feed."""
    titled = [report.id for report in entry.reports if report.title == entry.title]
    shown = {*(titled or (r.id for r in entry.reports)), *(e.article_id for e in entry.excerpts)}
    return not shown <= job.shareable(shown)
