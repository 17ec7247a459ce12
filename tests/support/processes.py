"""Daybrief's long-running commands as real processes."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support.stand_ins.chat_server import until

_MAIN = "from bot.cli.main import main; main()"


class Process:
    def __init__(self, command, home, **settings):
        home.mkdir(parents=True, exist_ok=True)
        self._log = home / f"{command}.txt"
        named = {
            f"DAYBRIEF_{name.upper()}": str(value) for name, value in (settings | {"home": home}).items()
        }
        with self._log.open("w") as log:
            self.popen = subprocess.Popen(
                [sys.executable, "-c", _MAIN, command],
                cwd=Path(__file__).parents[2],
                env=os.environ | named,
                stdout=log,
                stderr=log,
            )

    @property
    def output(self):
        return self._log.read_text("utf-8")

    async def says(self, text):
        await until(lambda: text in self.output or self.popen.poll() is not None, repr(text), patience=120)
        assert text in self.output, self.output
        return self

    async def ends(self):
        await until(lambda: self.popen.poll() is not None, "the process to end", patience=60)
        return self.popen.returncode

    def kill(self):
        self.popen.kill()
        self.popen.wait()
