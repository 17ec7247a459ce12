"""Links that open an article at a passage, by a `#:~:text=` fragment."""

import re
from urllib.parse import quote

from pipeline.text.terms import UNSPACED

_WORDS = 5
_CHARACTERS = 6
# A browser matches only from one word boundary to another, and finds those of Chinese with a dictionary of
# its own. So a run of Chinese is never cut.
_WORD = re.compile(rf"[{UNSPACED}\w]+(?:[.,:'’][A-Za-z\d][{UNSPACED}\w]*)*")
_UNSPACED = re.compile(f"[{UNSPACED}]")
# Neither end of a fragment may cross a paragraph, and a page may set a footnote mark apart.
_UNSTEADY = re.compile(r"\n|\[\d+\]")
_LONGEST_END = 60


def link_to(url: str, passage: str) -> str:
    """The first and last words stand for a long passage, which keeps the link short."""
    lines = [line for line in _UNSTEADY.split(passage) if _WORD.search(line)]
    if not url or not lines:
        return url
    first, last = list(_WORD.finditer(lines[0])), list(_WORD.finditer(lines[-1]))
    opening, closing = _enough(first), _enough(last[::-1])
    if len(lines) == 1 and opening + closing >= len(first):
        ends = [lines[0][first[0].start() : first[-1].end()]]
    else:
        ends = [
            lines[0][first[0].start() : first[opening - 1].end()],
            lines[-1][last[-closing].start() : last[-1].end()],
        ]
    if sum(map(len, ends)) > 2 * _LONGEST_END:
        ends = [lines[0][first[0].start() : first[opening - 1].end()]]
    if len(ends[0]) > 2 * _LONGEST_END:
        return url
    page, _, anchor = url.partition("#")
    directive = ",".join(quote(end, safe="", errors="replace").replace("-", "%2D") for end in ends)
    return f"{page}#{anchor.partition(':~:')[0]}:~:text={directive}"


def _enough(words: list[re.Match[str]]) -> int:
    """How many of these words tell one place in a page from another."""
    weight = 0.0
    for count, word in enumerate(words, 1):
        weight += len(word[0]) / _CHARACTERS if _UNSPACED.search(word[0]) else 1 / _WORDS
        if weight > 0.99:
            return count
    return len(words)
