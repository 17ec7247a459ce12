"""Turns captions, in WebVTT, SRT or the podcast namespace's JSON, into paragraphs."""

import json
import re
from collections.abc import Iterator

from pipeline.extract.plain_text import clean_text, decode, one_line, unescape

_PARAGRAPH = 400
_TIMING = re.compile(r"^[\d:.,]++ --> [\d:.,]++.*$", re.M)
_VOICE = re.compile(r"<v(?:\.[\w.]+)? ([^<>]*+)>")
_TAG = re.compile(r"<[^<>]*+>")


def read_transcript(body: bytes, content_type: str = "") -> str:
    document = decode(body, content_type).replace("\r\n", "\n").strip()
    if document.startswith("{"):
        return _paragraphs(_segments(document))
    return _paragraphs(_cues(document)) if _TIMING.search(document) else clean_text(document)


def _cues(document: str) -> Iterator[tuple[str, str]]:
    for block in document.split("\n\n"):
        if timing := _TIMING.search(block):
            voice = _VOICE.search(block)
            yield voice[1] if voice else "", unescape(_TAG.sub("", block[timing.end() :]))


def _segments(document: str) -> Iterator[tuple[str, str]]:
    try:
        segments = json.loads(document).get("segments")
    except (ValueError, RecursionError):
        return
    for segment in segments if isinstance(segments, list) else ():
        if isinstance(segment, dict) and isinstance(segment.get("body"), str):
            yield str(segment.get("speaker") or ""), segment["body"]


def _paragraphs(cues: Iterator[tuple[str, str]]) -> str:
    """Cues break anywhere. A paragraph ends with its speaker, or with a sentence once it is long."""
    paragraphs, speaking = [""], ""
    for speaker, words in cues:
        last = paragraphs[-1]
        is_long = len(last) > _PARAGRAPH * (1 if last.endswith(tuple(".?!。？！")) else 3)
        if is_long or speaker not in ("", speaking):
            paragraphs.append("")
        speaking = speaker or speaking
        is_chinese = paragraphs[-1][-1:] >= "\u3000"
        paragraphs[-1] += ("" if is_chinese else " ") + one_line(words)
    return "\n\n".join(filter(None, map(str.strip, paragraphs)))
