"""Answers a terminal's call, inside the process that has the home open."""

import secrets
import threading

from bot import conversation, sent
from bot.commands.spec import Role
from bot.message import Message
from bot.platform import Sent
from bot.posting import for_asker
from bot.terminal.drawing import as_json, draw, draw_with_keys, plain
from bot.terminal.exchange import Call, Output, Screen
from config.strings import say
from pipeline.newsroom import Newsroom
from storage import chats
from storage.tables.chats import Chat


class Desk:
    def __init__(self, room: Newsroom) -> None:
        self._room = room
        self._delivering = threading.Lock()

    def serve(self, call: Call, screen: Screen) -> None:
        room = self._room
        with room.db.read() as session:
            chat = chats.terminal(session)
        if call.incoming.is_courtesy and not conversation.awaits(room, call.incoming):
            return

        def progress(key: str, done: int, total: int) -> None:
            screen.progress(say(chat.language, key), done, total)

        reply = conversation.respond(room, chat, call.incoming, Role.OWNER, progress, call.command_line)
        if not sent.has_receipts(reply.message):
            self._deliver(chat, reply.message, call, screen)
            return
        with self._delivering:
            with room.db.write() as session:
                message = for_asker(room, session, reply, chat)
            self._deliver(chat, message, call, screen)

    def _deliver(self, chat: Chat, message: Message, call: Call, screen: Screen) -> None:
        shown_as = secrets.token_hex(8)
        screen.show(_output(message, call, shown_as))
        if sent.has_receipts(message) or sent.has_subjects(message):
            with self._room.db.write() as session:
                [row] = sent.queue(session, chat.id, [message], {})
                sent.accepted(session, row, message, Sent(shown_as))


def _output(message: Message, call: Call, shown_as: str) -> Output:
    if message.failed and (message.data is None or not call.json):
        return Output(plain(message.text()), failed=True)
    if call.json:
        return Output(as_json(message), failed=message.failed)
    if call.command_line:
        return Output(draw(message, styled=call.styled, command_prefix="daybrief "), message.file)
    text, keys = draw_with_keys(message, styled=call.styled)
    return Output(text, message.file, keys=keys, id=shown_as)
