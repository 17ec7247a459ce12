"""Keeps what is known of a feed's boilerplate up to date."""

from collections.abc import Sequence

from sqlmodel import Session

from pipeline.ingest.boilerplate.detection import Sample, find_boilerplate
from pipeline.ingest.boilerplate.pieces import without
from storage.queries.ingest import boilerplate

COMPARED = 30  # Items, the newest first.
_REMEMBERED = 500  # Pieces.


def learn(session: Session, feed_id: int, arrived: Sequence[Sample]) -> bool:
    """Compares texts that have just come with each other and with stored ones. True if it found more."""
    if not arrived:
        return False
    known = boilerplate.keys(session, feed_id)
    # Known pieces go first, so that a label behind a sponsor's paragraph is seen.
    fresh = [Sample(title, without(text, known)) for title, text in arrived[:COMPARED]]
    titles = {sample.title for sample in fresh}
    stored = [Sample(*row) for row in boilerplate.latest_texts(session, feed_id, COMPARED)]
    earlier = [sample for sample in stored if sample.title not in titles][: COMPARED - len(fresh)]
    found = [key for key in find_boilerplate([*fresh, *earlier]) if key not in known]
    if found:
        boilerplate.remember(session, feed_id, [*found, *known][:_REMEMBERED])
    return bool(found)
