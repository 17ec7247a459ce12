"""The real chat clients, through a real proxy, to a host that only the proxy can resolve."""

import pytest

from bot.messages.message import File, Message
from bot.messages.platform import TryLater
from tests.bot.channels.conftest import Wire
from tests.support.stand_ins.discord import Discord
from tests.support.stand_ins.telegram import Telegram


@pytest.fixture(params=[Telegram, Discord], ids=["telegram", "discord"])
async def wire(request, home):
    class Named(request.param):
        @property
        def url(self):
            """Also where Discord says that its gateway and attachments are."""
            return f"http://chat.test:{self.port}"

    async with Named() as server:
        yield (wire := Wire(server, home))
        await wire.stop()


async def test_commands_uploads_and_replies(protocol, proxy, wire):
    await wire.start()
    seat = wire.server.private()
    await wire.answer(await wire.hear(seat.command("/help", answered=None)), Message.of("Rates fell."))
    assert seat.screen.text == "Rates fell."
    heard = await wire.hear(seat.upload("feeds.opml", b"<opml/>", answered=None))
    assert heard.uploads == [File("feeds.opml", b"<opml/>")]
    assert set(proxy.asked) == {(protocol, "chat.test")}


@pytest.mark.parametrize("scheme", ["socks", "http"])
@pytest.mark.parametrize("fault", ["down", "hangs_up", "wrong_login"])
async def test_a_failing_proxy_means_trying_later(proxy, wire, monkeypatch, scheme, fault):
    monkeypatch.setenv("all_proxy", f"{scheme}://ann:wrong@{proxy.address}")
    proxy.login, proxy.hangs_up = "ann:right", fault == "hangs_up"
    if fault == "down":
        proxy.close()
    with pytest.raises(TryLater):
        await wire.start()
