"""The parts of an article that its labels are judged from, cut once so that every article costs the same."""

from typing import NamedTuple

from pipeline.text.language import language_of
from pipeline.text.terms import simplified

_OPENING = {"en": 1200, "zh": 450}  # Characters.
_ENDING = {"en": 300, "zh": 150}
_HEADLINE = {"en": 200, "zh": 50}
_CODE_SIGNS = ("()", "{", " = ", "\n$ ", "`")
_CODE_SEARCHED = 8000


class TextSample(NamedTuple):
    title: str  # As written.
    opening: str  # As written.
    headline: str  # Lower case and simplified, like `body`.
    body: str  # The opening and the ending.
    chinese: bool
    words: int  # In the whole text, roughly; Chinese counts as its English translation would.
    code: int  # Signs of source code or commands, anywhere in the text.


def sample_of(title: str, text: str) -> TextSample:
    language = language_of(text or title)
    title, opening = title[: _HEADLINE[language]], text[: _OPENING[language]]
    ending = text[max(len(opening), len(text) - _ENDING[language]) :]
    headline, body = title.lower(), f"{opening}\n{ending}".lower()
    code = sum(text.count(sign, 0, _CODE_SEARCHED) for sign in _CODE_SIGNS)
    if language == "zh":
        return TextSample(
            title, opening, simplified(headline), simplified(body), True, len(text) * 3 // 5, code
        )
    return TextSample(
        title, opening, headline.replace("’", "'"), body.replace("’", "'"), False, len(text) // 6, code
    )
