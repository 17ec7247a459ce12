"""What a platform's adapter does: any can send, and a chat platform also converses."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from bot.messages.incoming import Incoming, Place, Reaction, Sender
from bot.messages.message import Message


@dataclass(frozen=True)
class Delivery:
    address: str
    language: str
    key: str  # At most 25 characters, and the same on every try: a nonce.
    part: int  # Counted from 0. Later parts are silent.
    origin: dict[str, str]  # Of the message being answered. Empty when the bot speaks first.


@dataclass(frozen=True)
class Sent:
    id: str
    url: str = ""  # Where the platform has links to messages.


class TryLater(Exception):
    """It was not delivered: a flood limit, an outage, or no connection."""

    def __init__(self, seconds: float | None = None, reason: str = "") -> None:
        super().__init__(reason)
        self.seconds = seconds


class Refused(TryLater):
    """A destination turned the bot away, and will until someone mends a password or a setting."""

    def __init__(self, reason: str) -> None:
        super().__init__(1800, reason)


class ServerError(TryLater):
    """The platform answered with an error of its own: an outage, or something in this message."""


class OutcomeUnknown(Exception):
    """The request went out and no answer came."""


class ChatGone(Exception):
    """The chat blocked or removed the bot, or no longer lets it write."""


class ChatMoved(Exception):
    def __init__(self, address: str) -> None:
        self.address = address  # The group's new address, without any topic.


class Rejected(Exception):
    """The platform will never take this message."""


class Receiver(Protocol):
    """What a chat platform's adapter calls."""

    async def receive(self, incoming: Incoming) -> bool:
        """Returns once the message is safely stored, and says whether a reply will follow."""

    async def react(self, reaction: Reaction) -> None: ...

    async def admits(self, place: Place, sender: Sender) -> bool:
        """Ask before costly work, such as downloading an upload."""

    async def suggest(self, place: Place, sender: Sender, source: str, typed: str) -> list[tuple[str, str]]:
        """Autocomplete, as labels and values. `source` is the `suggest` of a command or an option."""

    async def addresses(self, platform: str) -> list[str]:
        """Of the chats there that the bot serves."""

    async def moved(self, platform: str, old: str, new: str) -> None: ...

    async def left(self, place: Place) -> None:
        """The bot was blocked or removed."""

    async def returned(self, place: Place) -> None:
        """The bot was unblocked or added again."""


class ProgressIndicator(Protocol):
    """Where one person is shown that their reply is being made."""

    async def typing(self) -> None: ...

    async def show(self, text: str) -> None:
        """Without a notification, and in place of the last text."""

    async def clear(self) -> None: ...


class Platform(Protocol):
    """Somewhere that messages can be sent. This is all that the outbox and the schedule need."""

    name: str
    repeats_are_safe: bool  # Whether a prompt second try with the same key cannot show twice.

    async def start(self) -> None:
        """Connects. Raises DaybriefError for a bad token, and TryLater in an outage."""

    async def stop(self) -> None: ...

    def fits(self, message: Message, address: str) -> bool:
        """Whether one message to that chat holds all of it, buttons included. Makes no request."""

    async def send(self, message: Message, delivery: Delivery) -> Sent:
        """One try. Raises one of this module's exceptions."""


@runtime_checkable
class ChatPlatform(Platform, Protocol):
    """A platform where people also write to the bot. Once started, it passes that to its Receiver."""

    def invitation(self, code: str, language: str) -> str:
        """How to hand this bot a one-time code, which arrives as `/start CODE`: a link, or instructions."""

    async def is_admin(self, address: str, person: str, origin: dict[str, str]) -> bool:
        """Whether the person runs that group or channel. `origin` is empty if they wrote from elsewhere."""

    async def find_channel(self, name: str) -> Place | None:
        """The channel that a name, link or id stands for, if the bot may post there."""

    async def find_private(self, person: str) -> Place | None:
        """The person's private chat with the bot, or None if that cannot be found out just now."""

    def progress_indicator(self, incoming: Incoming) -> ProgressIndicator: ...
