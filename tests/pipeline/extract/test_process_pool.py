import os
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil
import pytest

from config.errors import DaybriefError
from pipeline.extract import process_pool
from pipeline.extract.process_pool import DocumentPool


def test_a_hang_a_crash_or_a_killed_worker_costs_one_task(monkeypatch):
    pool = DocumentPool(threading.Event())
    try:
        with pytest.raises(DaybriefError, match="failed on it"):
            pool.run(os._exit, 3)
        with pytest.raises(DaybriefError, match="failed on it"):
            pool.run(int, "not a number")
        with monkeypatch.context() as patch, pytest.raises(DaybriefError, match="too long"):
            patch.setattr(process_pool, "TASK_SECONDS", 0.5)
            pool.run(time.sleep, 600)
        idle = psutil.Process(pool.run(os.getpid))
        idle.kill()
        while idle.is_running():
            time.sleep(0.02)
        with suppress(DaybriefError):  # The pool may not have noticed yet.
            pool.run(os.getpid)
        last = pool.run(os.getpid)
    finally:
        pool.close()
    assert not psutil.pid_exists(last)


PARENT = """
import os, threading
from pipeline.extract.process_pool import DocumentPool
pool = DocumentPool(threading.Event())
print(pool.run(os.getpid), flush=True)
input()
"""


def test_a_worker_ends_with_a_killed_parent():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", PARENT], text=True, **pipes) as parent:
        assert re.fullmatch(r"\d+\n", parent.stdout.readline())
        parent.kill()
        # The pipe ends only when the worker, which shares it, has gone too.
        assert parent.stdout.read() == ""
