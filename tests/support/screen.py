"""What a person sees of the bot's messages, in the same shape on every platform."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Link(NamedTuple):
    text: str
    url: str


class Key(NamedTuple):
    """A button: it sends `data` to the bot, or opens `url`."""

    label: str
    data: str | None = None
    url: str | None = None


class File(NamedTuple):
    name: str
    content: bytes


@dataclass
class Shown:
    """One message of the bot, after the platform has parsed its markup."""

    id: int
    text: str
    links: list[Link] = field(default_factory=list)
    buttons: list[Key] = field(default_factory=list)
    file: File | None = None
    folded: list[str] = field(default_factory=list)  # the pieces of `text` that take a tap to read
    mentions: list[str] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)  # the pieces of `text` that run when tapped
    silent: bool = False
    previews: bool = False
    only_for: int | None = None
    reply_to: int | None = None
    request: dict = field(default_factory=dict, repr=False)


class Screen(list):
    """Several messages, read as one."""

    @property
    def text(self):
        return "\n\n".join(message.text for message in self)

    @property
    def links(self):
        return [link for message in self for link in message.links]

    @property
    def urls(self):
        return [link.url for link in self.links]

    @property
    def buttons(self):
        return [button for message in self for button in message.buttons]

    @property
    def labels(self):
        return [button.label for button in self.buttons]

    @property
    def file(self):
        return next((message.file for message in self if message.file), None)

    def holding(self, text):
        """The last message that shows `text`."""
        for message in reversed(self):
            if text in message.text:
                return message
        raise AssertionError(f"No message shows {text!r}:\n{self.text}")

    def button(self, label):
        """The newest message with such a button, and the button. An exact label beats a partial one."""
        for matches in (str.__eq__, str.__contains__):
            for message in reversed(self):
                for button in message.buttons:
                    if matches(button.label, label):
                        return message, button
        raise AssertionError(f"No button {label!r} among {self.labels}")
