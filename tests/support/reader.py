"""A person in a chat whose messages are all delivered, and invented news for them to read."""

import secrets
from dataclasses import dataclass, replace
from pathlib import Path

from bot.commands.membership import let_in
from bot.commands.spec import Role
from bot.conversation.dispatch import respond
from bot.delivery import receipts
from bot.messages.incoming import Incoming, Place, Sender
from bot.messages.platform import Sent
from pipeline.app import App
from storage.queries.messaging import chats
from tests.support.stand_ins.sites import Post


@dataclass
class Reader:
    app: App
    chat_id: int = chats.TERMINAL_ID
    person: str = "telegram:1"
    role: Role = Role.ADMIN
    last_id: str = ""  # Of the last message delivered.

    @property
    def chat(self):
        with self.app.db.read() as session:
            return chats.get(session, self.chat_id)

    def elsewhere(self, address="other"):
        with self.app.db.write() as session:
            chat = let_in(session, Place("telegram", address, private=True), Sender("telegram:2"))
        return Reader(self.app, chat.id, "telegram:2")

    def member(self, person="telegram:9"):
        return replace(self, person=person, role=Role.MEMBER)

    def draft(self, text, **fields):
        """The reply, not delivered."""
        incoming = Incoming(Place("telegram", "", private=True), Sender(self.person), text=text, **fields)
        return respond(self.app, self.chat, incoming, self.role).message

    def deliver(self, message):
        self.last_id = secrets.token_hex(4)
        with self.app.db.write() as session:
            [row] = receipts.queue(session, self.chat_id, [message], {})
            receipts.accepted(
                session, row, message, Sent(self.last_id, f"https://chat.example/{self.last_id}")
            )
        return message

    def __call__(self, text, **fields):
        message = self.draft(text, **fields)
        assert not message.failed, message.text()
        return self.deliver(message)

    def refused(self, text):
        message = self.draft(text)
        assert message.failed, message.text()
        assert "Something went wrong" not in message.text()
        return message.text()

    def press(self, message, label):
        [command, *_] = [button.command for button in buttons(message) if label in button.label]
        assert len(command.encode()) <= 50
        return self(f"/{command}", pressed=True)

    def titles(self, text="/brief --dry-run"):
        return [story["title"] for story in self(text).data["stories"]]

    def why(self, post):
        return self(f"/why {post.url}").data


def buttons(message):
    return [b for row in [*(block.buttons for block in message.blocks), *message.buttons] for b in row]


@dataclass(frozen=True)
class Event:
    """A headline, the report's sentences, and a later development."""

    title: str
    text: str
    later_title: str = ""
    later: str = ""

    def report(self, **fields):
        return Post(self.title, self.text, **fields)

    def retold(self, **fields):
        """Another outlet's shorter report, with no fact of its own."""
        first, second, *_ = self.text.split("\n\n")
        return Post(f"{self.title}, officials say", f"{second}\n\n{first}", **fields)

    def update(self, **fields):
        return Post(self.later_title, f"{self.later}\n\n{self.text.splitlines()[0]}", **fields)

    def opinion(self, **fields):
        view = (
            "I think we should all be asking harder questions, and in my view our leaders must answer them."
        )
        return Post(
            f"Opinion: {self.title}, and we should worry", f"{self.text.splitlines()[0]}\n\n{view}", **fields
        )


def _event(lines):
    title, *sentences, later_title, later = (line.strip() for line in lines.strip().splitlines())
    return Event(title, "\n\n".join(sentences), later_title, later)


EVENTS = list(map(_event, (Path(__file__).parent / "events.txt").read_text(encoding="utf-8").split("\n\n")))
FERRY, BANK, BATTERY, CHARIOT, STRIKE, FIRE, CUP, HACK, PROBE, PRIZE, MINE, CHEESE, BRIDGE, CUBS = EVENTS

CHINESE = Event(
    "澜川科技发布新款Mac扩展坞",
    "澜川科技周二在云江市发布了一款面向Mac电脑的扩展坞，售价为899元。\n\n"
    "这款扩展坞可以同时连接三台显示器，并为笔记本电脑供电。\n\n公司表示，首批产品将于下月开始发货。",
)
