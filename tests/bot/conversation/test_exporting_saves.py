from tests.support.reader import FERRY


async def test_saves_asked_for_in_a_group_arrive_in_private(platform, web):
    alone, group = platform.private(), platform.group()
    await alone.command("/help")
    await group.command(f"/add {web.feed('Wire', [FERRY.report()])}")
    await group.command("/brief")
    await group.command("/save 1")
    said = await group.command("/save --export bookmarks")
    assert "in private" in said.text and not said.file
    assert FERRY.title.encode() in (await alone.wait("Your saved story")).file.content
