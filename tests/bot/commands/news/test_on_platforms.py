import pytest

from tests.support.reader import EVENTS, FERRY
from tests.support.running import Running
from tests.support.stand_ins.discord import Discord
from tests.support.stand_ins.telegram import Telegram


@pytest.mark.parametrize("platform", [Telegram, Discord])
async def test_reading_by_button(platform, home, web):
    wire = web.feed("Wire", [event.report(hours_ago=1 + n) for n, event in enumerate(EVENTS[:7])])
    herald = web.feed("Herald", [FERRY.retold(hours_ago=0.5)])
    async with platform() as server, Running(home, server):
        seat = server.private()
        await seat.command(f"/add {wire} {herald}")
        await seat.command("/latest")
        assert EVENTS[6].title in (await seat.press("Older ›")).text
        assert "✓" in (await seat.press("Mark as read")).text

        await seat.command("/mute hockey")
        assert "None yet" in (await seat.press("✕ hockey")).text
        await seat.command("/brief --limit 2")
        assert "2 reports" in (await seat.press("1")).text
        await seat.press("Split")
        assert "Split off" in (await seat.press("2")).text

        page = (await seat.command("/brief --format html")).file
        assert EVENTS[6].title in repr(page) and FERRY.title not in repr(page)
        assert "Nothing new" in (await seat.command("/brief")).text
