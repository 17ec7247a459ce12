"""Answers a terminal's call, inside the process that has the home open."""

import secrets
import threading

from bot import conversation, sent
from bot.commands.spec import Role
from bot.conversation import Reply
from bot.message import Message
from bot.platform import Sent
from bot.posting import send_elsewhere
from bot.terminal.drawing import as_json, draw, plain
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
        if conversation.needs_no_reply(call.incoming):
            return

        def progress(key: str, done: int, total: int) -> None:
            screen.progress(say(chat.language, key), done, total)

        reply = conversation.respond(room, chat, call.incoming, Role.OWNER, progress, call.command_line)
        if not sent.has_receipts(reply.message):
            self._deliver(chat, reply.message, call, screen)
            return
        with self._delivering:
            self._deliver(chat, self._news_to_show(chat, reply), call, screen)

    def _news_to_show(self, chat: Chat, reply: Reply) -> Message:
        with self._room.db.write() as session:
            if reply.is_stale(session):
                return Message.of(say(chat.language, "chats.on_its_way"), failed=True)
            if reply.about.id != chat.id:
                return send_elsewhere(self._room, session, reply, chat.language)
        return reply.message

    def _deliver(self, chat: Chat, message: Message, call: Call, screen: Screen) -> None:
        screen.show(output_of(message, call))
        if sent.has_receipts(message) or sent.has_subjects(message):
            with self._room.db.write() as session:
                [row] = sent.queue(session, chat.id, [message], {})
                sent.accepted(session, row, message, Sent(secrets.token_hex(8)))


def output_of(message: Message, call: Call) -> Output:
    if message.failed and (message.data is None or not call.json):
        return Output(plain(message.text()), failed=True)
    if call.json:
        return Output(as_json(message), failed=message.failed)
    prefix = "daybrief " if call.command_line else "/"
    return Output(draw(message, styled=call.styled, command_prefix=prefix), message.file)
