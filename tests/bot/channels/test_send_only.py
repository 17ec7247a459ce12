"""A platform that can only send is enough for the service."""

from datetime import timedelta

from bot.messages.platform import Sent
from tests.bot.channels.test_delivery import HEADLINES, subscribe
from tests.support.running import Running
from tests.support.stand_ins.chat_server import until
from tests.support.stand_ins.sites import Post
from tests.support.stand_ins.telegram import Telegram


class SendOnly:
    name = "telegram"  # It takes over the chat that was set up there.
    repeats_are_safe = True

    def __init__(self):
        self.texts = []

    async def start(self):
        pass

    async def stop(self):
        pass

    def fits(self, message, address):
        return True

    async def send(self, message, delivery):
        self.texts.append(message.text())
        return Sent(delivery.key)


async def test_it_gets_the_briefing_and_is_offered_no_pairing(clock, home, web, monkeypatch):
    async with Telegram() as server, Running(home, server) as bot:
        await subscribe(server.private(), web.feed("Courier", [Post(HEADLINES[0])]))
    outlet = SendOnly()
    monkeypatch.setattr("bot.service.service.build_platforms", lambda *_: [outlet])
    async with Running(home, server, owners="") as bot:
        clock.shift(timedelta(hours=2))
        [briefing] = await until(lambda: outlet.texts, "the briefing")
        assert HEADLINES[0] in briefing
        assert len(bot.printed) == 1, "It only says that it is connected"
