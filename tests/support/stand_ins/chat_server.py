"""What the Telegram and Discord stand-ins share: a loopback port, faults on demand, and people who wait."""

import asyncio
import time
from collections import deque
from dataclasses import dataclass

from aiohttp import web

from bot.conversation.progress import MARK
from tests.support.screen import Screen

PATIENCE = 90
QUIET = 0.4
GLANCE = 0.01


async def until(condition, what="the condition", patience=PATIENCE):
    """Wait for `condition()` to hold, and return its value."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        await asyncio.sleep(GLANCE)
    return value


class Window:
    """A flood limit: at most `count` events in any `seconds`."""

    def __init__(self, count, seconds):
        self.seconds = seconds
        self.events = deque(maxlen=count)

    def wait(self):
        if len(self.events) < self.events.maxlen:
            return 0
        return max(0, self.events[0] + self.seconds - time.monotonic())

    def add(self):
        self.events.append(time.monotonic())


@dataclass
class Fault:
    kind: str
    times: int
    after: int
    place: object
    holding: str


class ChatServer:
    """Use as `async with Telegram() as server`. Leaving the block fails if the bot broke a rule."""

    def __init__(self):
        self.port = 0
        self.violations = []
        self.floods = 0  # sends that the flood limits refused
        self.idle = None  # an optional coroutine function that returns once the bot has no work left
        self.heard = 0  # how many actions the bot has taken in; counted only while `idle` is set
        self._faults = []
        self._runner = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    async def __aenter__(self):
        await self.come_back()
        return self

    async def __aexit__(self, kind, *_):
        await self.go_down()
        assert kind or not self.violations, self.violations

    async def come_back(self):
        app = web.Application(client_max_size=60 << 20, middlewares=[self._report_crashes])
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=1024).start()
        self.port = self._runner.addresses[0][1]

    async def go_down(self):
        """An outage: connections are cut and refused until `come_back`."""
        if self._runner:
            runner, self._runner = self._runner, None
            await runner.cleanup()

    def fail(self, kind, *, times=1, after=0, seat=None, holding=""):
        """Spoil `times` sends (to one seat's chat, or any), after letting `after` through.

        flood: refused with a one-second wait.   error: refused with a 503.
        lost:  delivered, then the connection drops.   hang: delivered, and never acknowledged.
        With `holding`, only sends that have this text are spoiled.
        """
        assert kind in {"flood", "error", "lost", "hang"}
        self._faults.append(Fault(kind, times, after, seat and seat.place, holding))

    def recover(self):
        """Cancel the faults that are still to come."""
        self._faults.clear()

    def next_fault(self, place, request):
        for fault in self._faults:
            if fault.times and fault.place in (None, place) and fault.holding in str(request):
                if fault.after:
                    fault.after -= 1
                    continue
                fault.times -= 1
                return fault.kind
        return None

    @staticmethod
    async def withhold_answer(request, fault):
        if fault == "hang":
            await asyncio.Event().wait()
        if fault == "lost":
            request.transport.abort()

    @web.middleware
    async def _report_crashes(self, request, handler):
        try:
            return await handler(request)
        except web.HTTPException as error:
            self.violations.append(f"{request.method} {request.path}: {error}")
            raise
        except Exception as error:
            self.violations.append(f"The stand-in failed on {request.path}: {error!r}")
            raise


class Seat:
    """One person in one chat. Each action returns the Screen of what the bot sent or edited in answer.

    Pass `answered=False` where the bot should stay silent, and `answered=None` not to wait at all.
    Subclasses give `address`, `say`, `command`, `reply`, `press`, `upload`, `block` and `unblock`.
    """

    def __init__(self, server, place, user_id):
        self.server = server
        self.place = place
        self.user_id = user_id
        self._read = len(place.changes)

    @property
    def identity(self):
        """This person, as DAYBRIEF_OWNERS names them."""
        return f"{self.server.name}:{self.user_id}"

    @property
    def screen(self):
        """Every message of the bot that this person can see here."""
        return self._visible(self.place.shown.values())

    @property
    def progress(self):
        """The passing line that is showing now, which `screen` leaves out."""
        return "".join(shown.text for shown in self.place.shown.values() if shown.text.startswith(MARK))

    def unread(self):
        """What the bot sent or edited since this person last acted or looked."""
        changed = dict.fromkeys(self.place.changes[self._read :])
        self._read = len(self.place.changes)
        return self._visible(self.place.shown[id] for id in changed if id in self.place.shown)

    async def wait(self, text=""):
        """Wait for a message that comes unasked, such as a scheduled briefing."""
        await until(lambda: self._has_unread(text), f"a message with {text!r}")
        await self._settle()
        return self.unread()

    def _begin(self):
        self.unread()
        self._heard = self.server.heard

    async def _act(self, action, answered):
        self._begin()
        await action
        return await self._outcome(answered)

    async def _outcome(self, answered):
        if answered is None:
            return Screen()
        if answered:
            # Or a notice that happens to come first would pass for the answer.
            await until(lambda: self.server.heard > self._heard or not self.server.idle, "the bot to hear it")
            return await self.wait()
        await asyncio.sleep(QUIET)
        await self._settle()
        return self.unread()

    def _visible(self, messages):
        lasting = (message for message in messages if not message.text.startswith(MARK))
        return Screen(message for message in lasting if message.only_for in (None, self.user_id))

    def _has_unread(self, text):
        changed = (self.place.shown.get(id) for id in self.place.changes[self._read :])
        return any(text in message.text for message in self._visible(filter(None, changed)))

    async def _settle(self):
        if self.server.idle:
            await self.server.idle()
            return
        seen = None
        while seen != len(self.place.changes):
            seen = len(self.place.changes)
            await asyncio.sleep(QUIET)

    def _target(self, to):
        """The message meant by `to`: itself, the last of a Screen, or the newest here."""
        to = self.screen if to is None else to
        return to[-1] if isinstance(to, Screen) else to

    def _quoted_target(self, to, quote):
        if quote and (to is None or isinstance(to, Screen)):
            return (self.screen if to is None else to).holding(quote)
        return self._target(to)

    def _button(self, label, on):
        on = self.screen if on is None else on
        return (on if isinstance(on, Screen) else Screen([on])).button(label)


class Place:
    """A chat, topic, channel or thread, and the bot's messages in it."""

    def __init__(self):
        self.shown = {}
        self.changes = []
        self.typing = 0

    def show(self, message):
        self.shown[message.id] = message
        self.changes.append(message.id)
