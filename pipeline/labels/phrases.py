"""Tell-tale phrases in both languages."""

import re

from pipeline.labels.text_sample import TextSample


class Phrases:
    """Regular expressions for lower-case English, which match whole words, and for simplified Chinese."""

    def __init__(self, english: str, chinese: str) -> None:
        # A leading space lets the search skip from word to word, several times faster than "\b".
        self._english = re.compile(rf"[ \n](?:{english})(?![a-z])")
        self._chinese = re.compile(chinese)

    def in_headline(self, sample: TextSample) -> bool:
        found = self._english.search(f"\n{sample.headline}")
        return bool(found or (sample.chinese and self._chinese.search(sample.headline)))

    def in_body(self, sample: TextSample) -> int:
        """How many different cues the body holds."""
        pattern = self._chinese if sample.chinese else self._english
        return len({cue.strip() for cue in pattern.findall(f"\n{sample.body}")})
