"""Takes the article out of a web page."""

from dataclasses import dataclass

from pipeline.collect.clean import decode, plain_paragraphs
from pipeline.collect.suspect import suspicion


@dataclass(frozen=True, slots=True)
class Extraction:
    title: str
    text: str
    suspect: str | None


def extract_page(
    body: bytes, url: str, content_type: str = "", title: str = "", excerpt: str = ""
) -> Extraction:
    import trafilatura

    text = trafilatura.extract(decode(body, content_type), fast=True, include_comments=False) or ""
    text = plain_paragraphs(text.replace("\n", "\n\n"))
    return Extraction(title, text, suspicion(text))
