"""A person at the real `daybrief chat`, in a pseudo-terminal, with the actions of the other seats."""

import asyncio
import os
import pty
import re
import sys
from pathlib import Path

from tests.support.screen import File, Key, Link, Screen, Shown
from tests.support.stand_ins.chat_server import until

PROMPT = b"you> "
KEY = re.compile(r"  \[(\w+)\](.*?)(?=  \[|$)", re.MULTILINE)


class Terminal:
    """Use as `async with Terminal(home) as terminal`. Its calls are handed to the running service."""

    name = "terminal"

    def __init__(self, home):
        self.home = home
        self.folder = home.parent / "working"
        self.settings = {}
        self.output = bytearray()
        self._process = None

    def private(self):
        return TerminalSeat(self)

    async def __aenter__(self):
        self.folder.mkdir(exist_ok=True)
        return self

    async def __aexit__(self, *_):
        if self._process:
            asyncio.get_running_loop().remove_reader(self._keyboard)
            self._process.kill()
            await self._process.wait()
            os.close(self._keyboard)
            os.close(self._tty)

    async def type(self, line):
        """What is printed between the line's echo and the next prompt."""
        if not self._process:
            await self._open()
        self.output.clear()
        await asyncio.to_thread(os.write, self._keyboard, line.encode() + b"\n")
        await until(lambda: self.output.endswith(b"\n" + PROMPT), "the next prompt")
        printed = self.output.removesuffix(PROMPT).decode(errors="replace")
        return printed.replace("\r", "").partition("\n")[2].strip("\n")

    async def _open(self):
        self._keyboard, self._tty = pty.openpty()
        environment = {"DAYBRIEF_HOME": str(self.home), "PYTHONPATH": str(Path(__file__).parents[2])}
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-c", "from bot.cli.main import main; main()", "chat"),
            stdin=self._tty,
            stdout=self._tty,
            stderr=asyncio.subprocess.DEVNULL,
            cwd=self.folder,
            env=os.environ | environment | {"TERM": "dumb", "LC_ALL": "C.UTF-8"},
        )
        asyncio.get_running_loop().add_reader(
            self._keyboard, lambda: self.output.extend(os.read(self._keyboard, 1 << 16))
        )
        await until(lambda: self.output.endswith(PROMPT), "the first prompt")


class TerminalSeat:
    address = "terminal"

    def __init__(self, server):
        self.server = server
        self.screen = Screen()

    async def say(self, text, *, answered=True):
        for line in text.splitlines():
            printed = await self.server.type(line)
        assert printed or not answered, f"No answer to {text!r}"
        shown = Screen([self._read(printed)] if printed else [])
        self.screen += shown
        return shown

    command = say

    async def reply(self, text, *, to=None, quote=None, answered=True):
        """Here every line replies to the last briefing or answer."""
        quoted = "".join(f"> {line}\n" for line in (quote or "").splitlines())
        return await self.say(quoted + text, answered=answered)

    async def press(self, label):
        _, key = Screen(self.screen[-1:]).button(label)
        return await self.say(key.data)

    async def upload(self, name, content, *, command=None):
        """As a file dragged into the window, which types its path in quotes."""
        (path := self.server.folder / name).write_bytes(content)
        return await self.say(f"{command or ''} '{path}'".strip())

    def _read(self, printed):
        keys = [Key(label.strip() or key, key) for key, label in KEY.findall(printed)]
        links = [Link(url, url) for url in re.findall(r"https?://[^\s<>]+", printed)]
        last = printed.splitlines()[-1]
        saved = Path(last) if last.startswith(str(self.server.folder)) else None
        file = saved and File(saved.name, saved.read_bytes())
        return Shown(len(self.screen), printed, links, keys, file)
