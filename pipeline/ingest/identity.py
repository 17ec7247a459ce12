"""Decides which of a feed's items are new, and which are ones it listed before."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pipeline.http.urls import link_key
from pipeline.ingest.change_detection import essence
from pipeline.text.hashing import digest

_SHORT_TEXT = 500
_SURE_CLUES = 2


class Marks(NamedTuple):
    """Digests of an item's parts. A part that it lacks is empty."""

    link: str
    guid: str
    title: str
    text: str
    dated: int  # The timestamp that it claims, or 0.


class KnownItem(NamedTuple):
    """What a feed's memory holds of one item."""

    identity: str
    marks: Marks
    fresh_at: int


def identity_of(url: str) -> str:
    """The identity of the article at a link, in whichever feed it comes."""
    return digest(link_key(url))


def marks_of(url: str, guid: str, title: str, text: str, dated: int) -> Marks:
    # Counters weigh most in short texts. A long one that changes is compared with its stored text anyway.
    parts = (guid, " ".join(title.lower().split()), essence(text) if len(text) < _SHORT_TEXT else text)
    guid, title, text = (part and digest(part, size=6) for part in parts)
    return Marks(url and identity_of(url), guid, title, text, dated)


def distinct(listed: Sequence[Marks]) -> list[int]:
    """The positions left once items that a document lists twice are dropped."""
    first: dict[object, int] = {}
    for position, marks in enumerate(listed):
        # With no link, the same words under another guid and date are another post, like "All clear".
        when = (marks.guid, marks.dated) if not marks.link and marks.guid else ()
        first.setdefault((marks.link, marks.title, marks.text, when), position)
    return list(first.values())


def recognise(listed: Sequence[Marks], known: Sequence[KnownItem]) -> dict[int, KnownItem]:
    """The known entry for each position that has one, by ever weaker evidence."""
    if len(listed) == 1:
        known = [entry for entry in known if not _is_next_entry(listed[0], entry.marks)]
    everyone = (listed, [entry.marks for entry in known])
    shared = _repeated(everyone, lambda m: m.link) | {""}
    reused = _repeated(everyone, lambda m: m.guid)
    clues: list[Callable[[Marks], object]] = [
        lambda m: m,
        lambda m: (m.link, m.title, m.text),
        lambda m: m.guid and (m.link, m.guid, m.title),
        lambda m: m.guid and m.text and m.link not in shared and (m.link, m.guid),
        lambda m: m.title and m.link not in shared and (m.link, m.title),
        lambda m: m.text and m.link not in shared and (m.link, m.text),
        lambda m: m.title and m.dated and (m.link, m.title, m.dated),
        lambda m: m.guid and m.guid not in reused and (m.link, m.guid),
        lambda m: m.link not in shared and (m.link, m.guid),
        lambda m: (
            m.guid and (m.text or m.dated) and (m.guid, m.title, m.text or m.dated)
        ),  # The link has moved.
    ]
    found: dict[int, KnownItem] = {}
    free = {entry.identity: entry for entry in known}
    for rank, clue in enumerate(clues):
        if len(found) == len(listed) or not free:
            break
        by_clue = {clue(entry.marks): entry for entry in reversed(free.values())}
        if rank >= _SURE_CLUES:
            # What items have in common, such as one guid and title for every post, names none of them.
            for key in _repeated(everyone, clue):
                by_clue.pop(key, None)
        for position, marks in enumerate(listed):
            if position not in found and (key := clue(marks)) and (entry := by_clue.pop(key, None)):
                found[position] = free.pop(entry.identity)
    return found


def _is_next_entry(only: Marks, before: Marks) -> bool:
    """Some changelogs list only their latest entry, under one link. In a longer feed this is an edit."""
    is_later = only.dated > before.dated > 0
    return is_later and not only.guid and only.title != before.title and only.text != before.text


def _repeated(sides: Sequence[Sequence[Marks]], part: Callable[[Marks], object]) -> set[object]:
    return {value for side in sides for value, count in Counter(map(part, side)).items() if count > 1}


def new_identity(marks: Marks, feed_key: str, *, link_is_shared: bool, taken: set[str]) -> str:
    """Equal across feeds wherever the item allows. A guid such as "1" means something only in its feed."""
    candidates = (
        marks.link if not link_is_shared else "",
        marks.link and digest(marks.link, marks.title),
        marks.guid and not marks.link and digest(feed_key, marks.guid),
        digest(marks.link, marks.title, marks.text),
        digest(feed_key, *marks),
    )
    return next((identity for identity in candidates if identity and identity not in taken), candidates[-1])
