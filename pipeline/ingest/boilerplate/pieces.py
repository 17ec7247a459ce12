"""The pieces of a text that may be boilerplate, and the text without those that are.

A piece is a paragraph, a sentence at either end of the text, or the label that the text opens with.
"""

import re
from collections.abc import Collection
from itertools import takewhile

from pipeline.ingest.change_detection import is_timestamped
from pipeline.text.hashing import digest
from pipeline.text.sentences import sentence_spans

# In bytes, which say about as much in any script. Anything shorter is a heading or a stock phrase.
SHORTEST = 30
_LABEL = re.compile(r"(?:[^\n.!?。！？，,\"“]|\.(?=\d)){1,70}(?:: +|：)(?=[^\W\d])")
# What varies in a label: numbers, and the value between two of its names.
_LABEL_VALUE = re.compile(r"\d+|(?<=: )[a-z-]+(?= )")


def key_of(piece: str) -> str:
    """Only this is stored, since a private feed's footer may hold a secret."""
    return digest(*piece.split(), size=8)


def size_of(piece: str) -> int:
    return len(piece.encode(errors="replace"))


def label_of(text: str) -> str:
    """The pattern of the opening label, such as "No. 0 Abstract: ", or nothing."""
    found = _LABEL.match(text)
    return _LABEL_VALUE.sub("0", found[0]) if found else ""


def paragraphs(text: str) -> list[str]:
    """The entries of a log are left out: "This incident has been resolved" is news each time."""
    lines = [line for line in text.split("\n") if line.strip()]
    return [
        line
        for at, line in enumerate(lines)
        if not (is_timestamped(line) or (at and len(lines[at - 1]) < 40 and is_timestamped(lines[at - 1])))
    ]


def without(text: str, keys: Collection[str]) -> str:
    """The text without the pieces that have these keys."""
    if not keys:
        return text
    kept = text
    if known := {line for line in paragraphs(text) if key_of(line) in keys}:
        lines = [line for line in text.split("\n") if line not in known or size_of(line) < SHORTEST]
        # A short line counts only at either end. Further in, it is a heading.
        own = [at for at, line in enumerate(lines) if line.strip() and line not in known]
        kept = re.sub(r"\n{3,}", "\n\n", "\n".join(lines[own[0] : own[-1] + 1])) if own else ""
    kept = _without_end_sentences(kept, keys)
    if (label := _LABEL.match(kept)) and key_of(label_of(kept)) in keys:
        return kept[label.end() :]
    return kept


def _without_end_sentences(text: str, keys: Collection[str]) -> str:
    if not (lines := paragraphs(text)):
        return text

    def known(line: str, step: int) -> list[tuple[int, int]]:
        return list(takewhile(lambda span: key_of(line[slice(*span)]) in keys, sentence_spans(line)[::step]))

    start, end = 0, len(text)
    if text.startswith(lines[0]) and (run := known(lines[0], 1)):
        start = run[-1][1] if size_of(lines[0][: run[-1][1]]) >= SHORTEST else 0
    if text.endswith(lines[-1]) and (run := known(lines[-1], -1)):
        tail = lines[-1][run[-1][0] :]
        end -= len(tail) if size_of(tail) >= SHORTEST else 0
    return text if (start, end) == (0, len(text)) else text[start:end].strip()
