"""What a question gets back, whether the articles' own sentences or a language model wrote it."""

from dataclasses import dataclass

from pipeline.search.citation import Citation

REPORTS_DIFFER = "questions.reports_differ"


@dataclass(frozen=True)
class Statement:
    text: str
    citations: tuple[Citation, ...]


@dataclass(frozen=True)
class Answer:
    """Without statements it is either unsure, and has the `closest` lines, or has found nothing."""

    statements: tuple[Statement, ...] = ()
    # The best passages with their neighbouring sentences, best first, even when nothing was found:
    # what a language model reads.
    evidence: tuple[Citation, ...] = ()
    closest: tuple[Citation, ...] = ()  # Lines that may answer, shown with no claim that they do.
    related: tuple[Citation, ...] = ()  # The articles behind an overview, or the nearest stories.
    background: str = ""  # General knowledge from a language model, shown apart and never cited.
    notes: tuple[str, ...] = ()  # String keys of remarks.
    widened: str = ""  # The string key that says where it came from, if that is beyond what was asked of.
    is_overview: bool = False  # Its statements are about different stories.
    is_partial: bool = False  # A fault kept the search from some of the sources.

    @property
    def found(self) -> bool:
        return bool(self.statements)

    @property
    def citations(self) -> list[Citation]:
        """Each citation once, in the order of its number."""
        return list(dict.fromkeys(c for statement in self.statements for c in statement.citations))
