"""Whether a new version of an article corrects what the old one said."""

from pipeline.briefing.sources import Source
from pipeline.text.excerpt import Excerpt


def material_correction(old_text: str, article: Source) -> list[Excerpt]:
    return []
