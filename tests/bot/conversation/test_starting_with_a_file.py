"""The last step of /start, answered with a command, as a file in a group has to be."""

import pytest

from tests.bot.conversation.news import opml, told
from tests.support.reader import BANK, CUP, FERRY


@pytest.mark.parametrize("where", ["telegram", "discord", "terminal"])
async def test_feeds_that_come_with_a_command_end_the_set_up(world, web, where):
    server = getattr(world, where)
    seat = server.private() if where == "terminal" else server.group()
    await seat.command("/start feeds")
    refused = await seat.upload("feeds.opml", b"<opml>", command="/import")
    assert "All set" not in refused.text
    first = await seat.upload("feeds.opml", opml(web.feed("Herald", [BANK.report()])), command="/import")
    assert told(first) == {BANK} and "All set" in first.text

    later = await seat.upload("more.opml", opml(web.feed("Post", [CUP.report()])), command="/import")
    assert "Post" in later.text and "All set" not in later.text

    await seat.command("/start feeds")
    again = await seat.command(f"/add {web.feed('Wire', [FERRY.report()])} --name Harbour")
    assert told(again) == {CUP, FERRY} and "Harbour" in again.text and "All set" in again.text
