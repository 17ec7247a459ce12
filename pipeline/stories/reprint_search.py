"""Finds, for each new article, the earlier one that it reprints."""

from collections.abc import Mapping, Sequence

from pipeline.sources.item import Form
from pipeline.stories.item import ClusterItem, trusted_text
from pipeline.stories.open_articles import Link
from pipeline.stories.reprints import has_substance, is_reprint
from storage.database import Database
from storage.queries.ingest import clustering
from storage.tables.articles import Extent

_LIKELY = 0.5  # The cosine of two openings, above which the whole texts are compared.
_MOST_TRIES = 3


def same_text(db: Database, new_ids: Sequence[ClusterItem]) -> dict[int, ClusterItem]:
    """By article id, an article of any age with the very same text."""
    arrived = {report.id for report in new_ids}
    with db.read() as session:
        rows = clustering.same_texts(session, {report.key for report in new_ids})
        firsts = {row.key: ClusterItem.of(row) for row in rows if row.id not in arrived}
        copies = {r.id: first for r in new_ids if (first := firsts.setdefault(r.key, r)).id != r.id}
        texts = clustering.texts(session, copies)
    return {row.id: copies[row.id] for row in texts if has_substance(trusted_text(row))}


def nearly_same_text(
    db: Database, reports: Mapping[int, ClusterItem], new_ids: Sequence[int], links: Sequence[Link]
) -> dict[int, ClusterItem]:
    """By article id, a neighbour that came first and has all but the same text."""
    arrived = set(new_ids)
    candidates: dict[int, list[int]] = {}
    for article, neighbour, cosine in links:
        if cosine >= _LIKELY and (neighbour < article or neighbour not in arrived):
            candidates.setdefault(article, []).append(neighbour)
    found: dict[int, ClusterItem] = {}
    with db.read() as session:
        for article in sorted(candidates):
            tried = candidates[article][:_MOST_TRIES]
            rows = {
                row.id: row
                for row in clustering.texts(session, [article, *tried])
                if row.extent == Extent.FULL
            }
            for neighbour in (n for n in tried if n in rows and article in rows):
                ours, theirs = rows[article], rows[neighbour]
                # An outlet that puts one text under two headlines has a standard blurb.
                # So have projects whose release notes come from one template.
                one, other = reports[article], reports[neighbour]
                is_standard = one.outlet == other.outlet or one.form == other.form == Form.RELEASE
                if is_standard and ours.title != theirs.title:
                    continue
                if is_reprint((ours.title, theirs.title), (ours.text, theirs.text)):
                    found[article] = found.get(neighbour, reports[neighbour])
                    break
    return found
