"""A worker: takes jobs from the queue until it is told to stop."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from procrastinate import RetryStrategy
from procrastinate.exceptions import ConnectorException

from config.errors import DaybriefError
from config.settings import Settings
from pipeline.hosted import jobs
from pipeline.hosted.jobs import WorkerJobs
from storage.database import Database
from storage.queries import job_queue

log = logging.getLogger(__name__)

# After the last attempt the job is dropped. Its rows are still due, so the service queues them afresh.
_RETRY = RetryStrategy(max_attempts=3, wait=5)
_RECONNECT_SECONDS = 3


class Worker:
    def __init__(self, db: Database, settings: Settings, jobs: WorkerJobs, stopping: threading.Event) -> None:
        self._db = db
        self._settings = settings
        self._jobs = jobs
        self._stopping = stopping
        self.stop = asyncio.Event()
        self._failure: DaybriefError | None = None

    def create_queue(self) -> None:
        job_queue.create(self._db)

    async def run(self) -> None:
        """Jobs that `stop` cuts short end at a safe point, and the service queues what they left."""
        self._loop = asyncio.get_running_loop()
        # Each job takes a thread, and the queues need a few to connect.
        self._loop.set_default_executor(ThreadPoolExecutor(sum(jobs.JOBS_AT_ONCE.values()) + 4, "job"))
        async with asyncio.TaskGroup() as group:
            queues = [group.create_task(self._serve(queue)) for queue in jobs.JOBS_AT_ONCE]
            await self.stop.wait()
            self._stopping.set()
            for queue in queues:
                queue.cancel()
        if self._failure:
            raise self._failure

    async def _serve(self, queue: str) -> None:
        settings = self._settings
        while not self.stop.is_set():
            app = job_queue.new_app(self._db)
            for job in self._jobs.all():
                app.task(name=job.__name__, retry=_RETRY)(self._bound(job))
            try:
                async with app.open_async():
                    await app.run_worker_async(
                        queues=[queue],
                        concurrency=jobs.JOBS_AT_ONCE[queue],
                        delete_jobs="always",
                        install_signal_handlers=False,
                        # No notice is sent when a lock comes free or a job is taken back.
                        fetch_job_polling_interval=min(2, 2 * settings.tick_seconds),
                        update_heartbeat_interval=job_queue.HEARTBEAT_SECONDS,
                        stalled_worker_timeout=jobs.silence_allowed(settings),
                    )
            except ConnectorException as error:
                log.warning("Lost the queue, and will try again: %s", error.__cause__ or error)
            await asyncio.sleep(_RECONNECT_SECONDS)

    def _bound(self, job: Callable[..., None]) -> Callable[..., None]:
        def run(**arguments: Any) -> None:
            try:
                job(**arguments)
            except jobs.OtherModel as error:
                self._failure = error
                self._loop.call_soon_threadsafe(self.stop.set)

        return run
