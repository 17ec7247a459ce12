"""Runs clustering against the database, and keeps the open stories in memory from one poll to the next."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from threading import Event

from sqlmodel import Session

from config.settings import Settings
from pipeline.priority import CommandPriority
from pipeline.progress import Progress, no_progress
from pipeline.stories import reprint_search
from pipeline.stories.blocks import Block, blocks, inherit, translations
from pipeline.stories.corrections import Corrections
from pipeline.stories.item import ClusterItem, open_since
from pipeline.stories.linkage import cluster, confidences
from pipeline.stories.open_articles import Link, OpenArticles
from pipeline.stories.open_reports import OpenReports
from pipeline.stories.profile_store import ProfileStore
from storage.database import Database
from storage.indexes.profiles import in_parts
from storage.queries.ingest import clustering
from storage.tables.articles import Stage


class Clusterer:
    def __init__(
        self,
        db: Database,
        settings: Settings,
        profile_store: ProfileStore,
        corrections: Corrections,
        stopping: Event,
        priority: CommandPriority,
    ) -> None:
        self._db = db
        self._settings = settings
        self._profile_store = profile_store
        self._corrections = corrections
        self._stopping = stopping
        self._priority = priority
        self._open = OpenReports(db)
        self._window = OpenArticles()
        self._keys: dict[int, str] = {}  # The text that the window holds for each article.

    def fold_pending(self, progress: Progress = no_progress, ids: Collection[int] | None = None) -> int:
        """Folds the articles that wait for it, or those of them among `ids`. Returns how many."""
        with self._db.read() as session:
            if not clustering.waiting(session, Stage.INDEXED, ids):
                return 0
        with self._db.alone("clustering"):  # Two clusterings at once would each start the same story.
            self._open.catch_up(open_since(self._settings))
            with self._db.read() as session:
                waiting = clustering.waiting(session, Stage.INDEXED, ids)
                pending = [ClusterItem.of(row) for row in clustering.reports(session, waiting)]
            self._open.check(waiting)  # A new version takes its older one's place.
            self._fold(pending, progress)
            self._open.read(waiting)
        return len(pending)

    def _fold(self, pending: Sequence[ClusterItem], progress: Progress) -> None:
        exact = reprint_search.same_text(self._db, pending)
        unseen = [report for report in pending if report.id not in exact]
        unseen_ids = [report.id for report in unseen]
        while True:
            compared = self._watch([*_firsts(self._open.by_id.values()), *unseen])
            links = self._window.neighbours(unseen_ids)
            # An article that is gone must not take a true neighbour's place.
            if not self._open.check({link[1] for link in links}):
                break
        compared |= {link[1]: self._open.by_id[link[1]] for link in links if link[1] in self._open.by_id}
        near = reprint_search.nearly_same_text(self._db, compared, unseen_ids, links)
        marked = [_marked(r, exact.get(r.id) or near.get(r.id), near) for r in pending]

        # A new version keeps its story, and a reprint takes its original's.
        self._settle([report for report in marked if report.story_id is not None])
        if new_ids := [r.id for r in marked if r.story_id is None and r.original_id == r.id]:
            self._regroup(marked, new_ids, links, progress)

    def _watch(self, reports: Sequence[ClusterItem]) -> dict[int, ClusterItem]:
        """Makes the window hold just these."""
        by_id = {report.id: report for report in reports}
        if self._window.counted > 1.5 * len(by_id):
            self._window, self._keys = OpenArticles(), {}
        self._window.drop(self._keys.keys() - by_id.keys())
        self._keys = {article: key for article, key in self._keys.items() if article in by_id}
        for part in in_parts([report for report in reports if self._keys.get(report.id) != report.key]):
            for report, profile in zip(part, self._profile_store.profiles(part), strict=True):
                self._window.add(report.id, profile)
                self._keys[report.id] = report.key
        return by_id

    def _settle(self, reports: Sequence[ClusterItem]) -> None:
        with self._db.write() as session:
            _make_ready(session, reports)
            clustering.share_confidence(session, [r.id for r in reports if r.original_id != r.id])
        self._corrections.follow({report.story_id for report in reports if report.story_id})

    def _regroup(
        self, marked: Sequence[ClusterItem], new_ids: Sequence[int], links: Sequence[Link], progress: Progress
    ) -> None:
        """A text and its reprints are clustered as one, or a wire report would outvote every other."""
        compared = self._watch(_firsts([*self._open.by_id.values(), *marked]))
        # Where reprints took the places of true neighbours, the search is made again without them.
        complete = {link[0] for link in links} - {link[0] for link in links if link[1] not in compared}
        complete.intersection_update(new_ids)
        again = self._window.neighbours([article for article in new_ids if article not in complete])
        links = [*again, *(link for link in links if link[0] in complete)]
        abroad = translations(self._window, new_ids)

        identities = {report.identity for report in marked}
        reached = {link[1] for link in [*links, *abroad]}
        reached.update(report.id for report in self._open.by_id.values() if report.identity in identities)
        self._open.check_stories(reached, {report.story_id for report in marked})
        reports = [*self._open.by_id.values(), *marked]
        compared = self._watch(_firsts(reports))
        links, abroad = ([link for link in each if link[1] in compared] for each in (links, abroad))
        copies: defaultdict[int | None, list[ClusterItem]] = defaultdict(list)
        for report in reports:
            copies[report.original_id].append(report)
        unplaced = {report.id for report in marked if report.story_id is None}

        touched: set[int] = set()
        done, open_days = 0, self._settings.story_open_days
        for block in blocks(self._window, self._profile_store, compared, new_ids, links, abroad, open_days):
            if self._stopping.is_set():
                break
            self._priority.give_way()
            touched |= self._write(block, copies, unplaced)
            done += sum(report.story_id is None for report in block.reports)
            progress("stories.folding", done, len(new_ids))
        self._corrections.follow(touched)

    def _write(
        self, block: Block, copies: dict[int | None, list[ClusterItem]], unplaced: Collection[int]
    ) -> set[int]:
        """Returns the stories that gained or lost an article."""
        groups = cluster(block.compared)
        kept, merged = inherit([[block.reports[row] for row in group] for group in groups])
        moved: list[tuple[ClusterItem, int, float]] = []
        with self._db.write() as session:
            fresh = iter(clustering.new_stories(session, kept.count(None)))
            for old, new in merged.items():
                clustering.merge_stories(session, old, new)
            for group, story_id in zip(groups, [story_id or next(fresh) for story_id in kept], strict=True):
                for row, confidence in zip(group, confidences(block.compared.likeness, group), strict=True):
                    prints = copies[block.reports[row].original_id]
                    moved += [
                        (report, story_id, confidence) for report in prints if report.story_id != story_id
                    ]
            _make_ready(session, [report for report, _, _ in moved if report.id in unplaced])
            changes = [{"article": r.id, "story_id": to, "story_confidence": sure} for r, to, sure in moved]
            clustering.change(session, changes)
        return {story for report, to, _ in moved for story in (report.story_id, to) if story}


def _firsts(reports: Iterable[ClusterItem]) -> list[ClusterItem]:
    """The first print of each text."""
    firsts: dict[int | None, ClusterItem] = {}
    for report in sorted(reports):
        firsts.setdefault(report.original_id, report)
    return list(firsts.values())


def _marked(report: ClusterItem, original: ClusterItem | None, near: dict[int, ClusterItem]) -> ClusterItem:
    """With its reprint group, and with its story if that follows."""
    original = original and near.get(original.id, original)
    if original is None or report.story_id not in (None, original.story_id):
        return report._replace(original_id=report.id)
    return report._replace(original_id=original.original_id or original.id, story_id=original.story_id)


def _make_ready(session: Session, reports: Sequence[ClusterItem]) -> None:
    """One whose text changed meanwhile is left on its way through indexing."""
    current = clustering.unchanged(session, {report.id: report.key for report in reports}, Stage.INDEXED)
    changes = [
        {"article": r.id, "stage": Stage.READY, "story_id": r.story_id, "original_id": r.original_id}
        for r in reports
        if r.id in current
    ]
    clustering.mark_ready(session, [report.id for report in reports])
    clustering.change(session, changes)
