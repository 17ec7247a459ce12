"""Which of Daybrief's two languages a text is in."""

import re
from typing import Literal

HAN = r"\u3400-\u9fff\uf900-\ufaff"  # For use inside a character class.

_HAN_RUN = re.compile(f"[{HAN}]+")
_KANA = re.compile(r"[\u3041-\u30fa]")
_WORD = re.compile(rf"[^\W\d_{HAN}]+")
_SAMPLE = 400


def language_of(text: str) -> Literal["en", "zh"]:
    """Chinese in either script is "zh"; everything else is handled as "en"."""
    sample = text[:_SAMPLE]
    if sample.isascii():
        return "en"
    han = sum(map(len, _HAN_RUN.findall(sample)))
    if not han or 4 * len(_KANA.findall(sample)) > han:
        return "en"
    # Chinese technical writing is full of Latin names, while English seldom quotes much Chinese.
    return "zh" if han >= len(_WORD.findall(sample)) * 2 / 3 else "en"
