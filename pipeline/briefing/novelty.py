"""What new reports add to what a chat was already told."""

from collections.abc import Sequence

from pipeline.briefing.sources import Source
from pipeline.briefing.summary import summarise
from pipeline.text.excerpt import Excerpt


def whats_new(articles: Sequence[Source], told_texts: Sequence[str]) -> list[Excerpt]:
    return [e for e in summarise(articles, "en") if not any(e.text in told for told in told_texts)]
