"""Sentence boundaries in English and Chinese, as positions in the original text."""

import re
from collections.abc import Iterator

import sentencex

# The splitter's time grows with the square of a paragraph's length, so a very long line is fed to it in
# pieces that end at a stop.
_PIECE = re.compile(r"[^\n]{1,2000}$|[^\n]{1,2000}(?:。[”」]?|[a-z]{4}\. )|[^\n]{1,2000}", re.MULTILINE)
_LIST_NUMBER = re.compile(r"\d{1,2}[.．]")
_DOTTED_NAME = re.compile(r"[A-Za-z0-9][.?!][A-Za-z]")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The (start, end) of each sentence, in order, without the space around it.

    No sentence crosses a line break, and a quotation of several sentences stays in one piece.
    """
    spans = []
    for piece in _PIECE.finditer(text):
        start = piece.start()
        for end in _ends(text, *piece.span()):
            raw = text[start:end]
            if stripped := raw.strip():
                first = end - len(raw.lstrip())
                spans.append((first, first + len(stripped)))
            start = end
    return spans


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def _ends(text: str, start: int, stop: int) -> Iterator[int]:
    # The English rules know Chinese punctuation too, and mixed text needs their abbreviations.
    for found in sentencex.get_sentence_boundaries("en", text[start:stop])[:-1]:
        end = start + found["end_index"]
        if not _LIST_NUMBER.fullmatch(found["text"].strip()) and not _DOTTED_NAME.match(text, end - 2):
            yield end
    yield stop
