"""The articles that new reports can still join. They are read once, and then only where a fold reaches."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import Any

from pipeline.stories.item import ClusterItem
from storage.database import Database
from storage.queries.ingest import clustering
from storage.tables.row import utc_now

_CLOCK_SLACK = timedelta(minutes=1)  # Another machine may have folded meanwhile, by a clock of its own.


class OpenReports:
    """What is held may be out of date, until `check` has read it and its story again."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._since = utc_now()
        self._caught_up_at: datetime | None = None
        self._checked: set[int] = set()  # In this fold.
        self.by_id: dict[int, ClusterItem] = {}

    def catch_up(self, since: datetime) -> None:
        """Starts a fold, in which the articles that were news since then are open."""
        now, last = utc_now(), self._caught_up_at
        with self._db.read() as session:
            rows = clustering.open_reports(session, since, last and min(last, now) - _CLOCK_SLACK)
        first_day = since.timestamp() / 86_400
        self.by_id = {article: report for article, report in self.by_id.items() if report.day >= first_day}
        self.by_id |= (arrived := _by_id(rows))
        self._since, self._caught_up_at, self._checked = since, now, set(arrived)

    def check(self, article_ids: Collection[int]) -> bool:
        """Reads these again. Returns whether any has left, or has another text."""
        if not (wanted := (self.by_id.keys() & article_ids) - self._checked):
            return False
        before = {article: self.by_id[article].key for article in wanted}
        self.read(wanted)
        return any(
            article not in self.by_id or self.by_id[article].key != before[article] for article in wanted
        )

    def check_stories(self, article_ids: Collection[int], story_ids: Collection[int | None]) -> None:
        """Reads again every report of these stories, and of these articles' stories."""
        if self._checked >= self.by_id.keys():
            return
        self.check(article_ids)
        stories = {self.by_id[article].story_id for article in self.by_id.keys() & article_ids}
        stories.update(story_ids)
        with self._db.read() as session:
            members = clustering.members(session, stories, self._since)
        held = {report.id for report in self.by_id.values() if report.story_id in stories}
        self.read((members | held) - self._checked)

    def read(self, article_ids: Collection[int]) -> None:
        """Holds those of them that are open, as they now are, and lets go of the others."""
        with self._db.read() as session:
            rows = clustering.open_among(session, article_ids, self._since)
        for article in article_ids:
            self.by_id.pop(article, None)
        self.by_id |= _by_id(rows)
        self._checked.update(article_ids)


def _by_id(rows: Iterable[Any]) -> dict[int, ClusterItem]:
    return {report.id: report for report in map(ClusterItem.of, rows)}
