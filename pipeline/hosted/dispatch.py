"""The service's side: queues what is due, takes back dead workers' jobs, and folds what comes of it."""

import asyncio
import logging
import math
import time
from collections import defaultdict
from collections.abc import Iterable
from threading import Event
from typing import Any

from procrastinate import App

from config.settings import Settings
from pipeline.hosted import jobs
from pipeline.hosted.batches import Batch, in_batches, in_host_batches
from pipeline.models.embedder import Embedder
from pipeline.stories.clusterer import Clusterer
from storage.database import Database
from storage.queries import job_queue
from storage.queries.ingest import articles, clustering, feeds
from storage.tables.articles import Stage
from storage.tables.row import utc_now

log = logging.getLogger(__name__)

FEEDS_A_JOB, PAGES_A_JOB, ARTICLES_A_JOB = 50, 100, 100
# Briefings and alerts wait for a round, so it ends by then. The next one goes on with its jobs.
LONGEST_ROUND_SECONDS = 120
_STEP_SECONDS = 2.0
# Polling is quick, and a feed that waits may lose items. Passages can wait for everything else.
_PRIORITY = {"poll": 1, "read": 0, "index": 1, "passages": 0}


class Dispatcher:
    def __init__(
        self, db: Database, settings: Settings, embedder: Embedder, clusterer: Clusterer, stopping: Event
    ) -> None:
        self._db = db
        self._settings = settings
        self._embedder = embedder
        self._clusterer = clusterer
        self._stopping = stopping
        self.workers = 0

    async def share_round(self) -> bool:
        """Returns when the workers have done what is due. False if there are none, or none are left."""
        if not await self._any_workers():
            return False
        give_up = time.monotonic() + LONGEST_ROUND_SECONDS
        folding: asyncio.Task[int] | None = None
        try:
            async with job_queue.new_app(self._db).open_async() as app:
                while not self._stopping.is_set() and time.monotonic() < give_up:
                    await self._take_back(app)
                    busy, indexed = await self._queue_due(app)
                    if folding is None or folding.done():
                        await (folding or asyncio.sleep(0))
                        if not (busy or indexed):
                            break
                        folding = asyncio.create_task(
                            asyncio.to_thread(self._clusterer.fold_pending, ids=indexed)
                        )
                    await asyncio.sleep(min(_STEP_SECONDS, self._settings.tick_seconds))
                    if not await self._any_workers():
                        return False
        finally:
            await (folding or asyncio.sleep(0))
        return True

    async def _any_workers(self) -> bool:
        silence = jobs.silence_allowed(self._settings)
        heard = await asyncio.to_thread(job_queue.live_workers, self._db, silence)
        count = math.ceil(heard / len(jobs.JOBS_AT_ONCE))  # A process signs on once for each queue.
        if count != self.workers:
            log.info("Workers: %s", count or "none, so the service does their work")
        self.workers = count
        return count > 0

    async def _take_back(self, app: App) -> None:
        silence = jobs.silence_allowed(self._settings)
        for job in await app.job_manager.get_stalled_jobs(seconds_since_heartbeat=silence):
            log.warning("A worker fell silent, and its %s job goes to another", job.task_name)
            await app.job_manager.retry_job(job)

    async def _queue_due(self, app: App) -> tuple[bool, list[int]]:
        """Returns whether workers have news to work on, and the articles that are ready to be folded."""
        # Jobs are read before rows: a job that ends in between has changed its rows by then. And waiting
        # jobs are read before running ones, so that one which starts in between is not missed.
        queued: defaultdict[str, set[int]] = defaultdict(set)
        for status in ("todo", "doing"):
            for job in await app.job_manager.list_jobs_async(status=status):
                arguments: dict[str, Any] = job.task_kwargs
                queued[job.task_name].update(arguments.get("ids", ()))
        wants_passages = "passages" not in queued
        due, indexed = await asyncio.to_thread(self._due, queued)
        for name, batches in due.items():
            await self._defer(app, name, batches)
        busy = any(due.values()) or any(queued.values())
        if wants_passages and not (due["index"] or queued["index"] or due["read"] or queued["read"]):
            await self._defer(app, "passages", [([], "passages")])
        return busy, indexed

    def _due(self, queued: defaultdict[str, set[int]]) -> tuple[dict[str, list[Batch]], list[int]]:
        now = utc_now()
        with self._db.read() as session:
            polls = feeds.urls_to_poll(session, now)
            pages = articles.pages_to_read(session, due_by=now)
            texts, indexed = (clustering.waiting(session, stage) for stage in (Stage.TEXT, Stage.INDEXED))
        pages.sort(key=lambda page: page.fresh_at, reverse=True)
        due = {
            "poll": in_host_batches({i: url for i, url in polls if i not in queued["poll"]}, FEEDS_A_JOB),
            "read": in_host_batches({p.id: p.url for p in pages if p.id not in queued["read"]}, PAGES_A_JOB),
            "index": in_batches([i for i in texts if i not in queued["index"]], ARTICLES_A_JOB),
        }
        to_fold = [i for i in indexed if i not in queued["index"]]
        return {name: list(batches) for name, batches in due.items()}, to_fold

    async def _defer(self, app: App, name: str, batches: Iterable[Batch]) -> None:
        for ids, lock in batches:
            arguments: dict[str, Any] = {"ids": ids} if ids else {}
            queue = jobs.DOWNLOADS if name in ("poll", "read") else jobs.COMPUTING
            if queue == jobs.COMPUTING:
                arguments["model"] = await asyncio.to_thread(lambda: self._embedder.name)
            job = app.configure_task(name, queue=queue, lock=lock, priority=_PRIORITY[name])
            await job.defer_async(**arguments)
