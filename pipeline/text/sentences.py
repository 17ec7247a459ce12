"""Sentence boundaries in English and Chinese, as positions in the original text."""

import re
from collections.abc import Iterator

import sentencex

# The splitter's time grows with the square of a paragraph's length, so a very long line is fed to it in
# pieces that end at a stop.
_PIECE = re.compile(r"[^\n]{1,2000}$|[^\n]{1,2000}(?:。[”」]?|[a-z]{4}\. )|[^\n]{1,2000}", re.MULTILINE)
# The splitter takes any stop before a digit for a decimal point, never splits a line that opens with a
# bullet, and refuses half of a surrogate pair. It is shown a letter in their place.
_HIDDEN = re.compile(r"(?<=[。！？])\d|(?<=[。！？][”」])\d|[•‣⁃\u25a0-\u25ff\ud800-\udfff]")
_LIST_NUMBER = re.compile(r"\d{1,2}[.．]")
# Places where the splitter sees an end and there is none: Console.WriteLine, 2 p.m. Monday, "Why?" Lee said,
# “好。”李明说。
_GOES_ON = re.compile(
    r"(?<=[A-Za-z0-9][.?!])[A-Za-z]"
    r"|(?<=[ap]\.m\. )(?:\w+day\b|[A-Z]{1,2}[SD]?T\b|Eastern|Pacific|[A-Z][a-z]{2,8}\.? \d|[a-z(])"
    r"|(?<=[?!][\"”] )(?:[A-Z][\w'’-]{1,20} ){1,3}(?:said|asked|wrote|added)[.,]"
    r"|(?<=[。！？][”」])[^。！？“「：\n]{1,50}(?:[说說]道?|表示|介[绍紹]|告[诉訴][记記]者)。"
)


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
    shown = _HIDDEN.sub("一", text[start:stop])
    for found in sentencex.get_sentence_boundaries("en", shown)[:-1]:
        end = start + found["end_index"]
        is_number = _LIST_NUMBER.fullmatch(text[start + found["start_index"] : end].strip())
        if not is_number and not _GOES_ON.match(text, end):
            yield end
    yield stop
