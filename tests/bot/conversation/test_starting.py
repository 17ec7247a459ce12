"""From a first word to a first briefing."""

from tests.bot.conversation.news import opml, told
from tests.support.reader import BANK, BATTERY, CHARIOT, CHINESE, CUP, FERRY, FIRE


async def test_each_way_to_get_feeds_ends_in_a_briefing(world, me, web, tmp_path, monkeypatch):
    async def to_last_step():
        await me.command("/start")
        await me.press("English")
        return await me.press("Keep")

    # The real packs name real hosts.
    (tmp_path / "tech-en.opml").write_bytes(opml(web.feed("Packed", [BATTERY.report()])))
    monkeypatch.setattr("bot.commands.feeds.packs._FOLDER", tmp_path)
    assert "/start" in (await me.say("What happened today?")).text
    assert "/brief" in (await me.say("Hello!")).text

    assert "Welcome" in (await me.command("/start")).text
    assert "time zone" in (await me.press("English")).text
    assert "Atlantis" in (await me.say("Atlantis")).text
    assert "what do you want to read" in (await me.say("new york")).text
    assert "404" in (await me.say(f"{web.base}/nothing")).text
    first = await me.say(web.feed("Wire", [FERRY.report()]).removeprefix("http://"))
    assert told(first) == {FERRY} and "All set" in first.text
    assert "America/New_York" in (await me.command("/settings")).text

    await to_last_step()
    listed = opml(web.feed("Herald", [BANK.report()]), web.feed("Post", [CUP.report()]))
    assert told(await me.upload("my feeds.opml", listed)) == {BANK, CUP}

    await to_last_step()
    assert told(await me.press("Tech · EN")) == {BATTERY}

    # The terminal copies from a platform's chat, and a platform's chat from the terminal.
    other = (world.telegram if me.server is world.terminal else world.terminal).private()
    await other.command(f"/add {web.feed('Digs', [CHARIOT.report()])}")
    await to_last_step()
    assert told(await me.press("Copy from")) == {CHARIOT}

    await me.command("/start")
    assert told(await me.say(web.feed("Blaze", [FIRE.report()]))) == {FIRE}, "An address skips the questions"
    await me.command("/start")
    assert "6 feeds" in (await me.command("/feeds")).text, "A command interrupts"
    assert "600 kilometres" in (await me.say("How far can a bus travel on the Quillon battery?")).text


async def test_an_owner_copies_from_their_chat_on_the_other_platform(world, web):
    await world.telegram.private().command(f"/add {web.feed('Wire', [FERRY.report()])}")
    await (seat := world.discord.private()).command("/start feeds")
    assert told(await seat.press("Copy from")) == {FERRY}


async def test_a_chinese_speaker_is_never_shown_english(me, web):
    post = CHINESE.report()
    await me.command("/start")
    screens = [await me.press("中文"), await me.say("北京时间。")]
    assert "纽约" in screens[0].labels
    screens.append(briefing := await me.say(web.feed("云江晚报", [post])))
    assert CHINESE.title in briefing.text and "设置完成" in briefing.text

    screens.append(answer := await me.reply("售价是多少元？", to=briefing))
    assert "899元" in answer.text
    screens.append(settings := await me.say("／settings　时间：早上７点半，晚上六点"))
    assert "07:30, 18:00" in settings.text and "Asia/Shanghai" in settings.text
    screens.append(await me.press("星期"))
    screens.append(days := await me.say("周一到周五"))
    assert "周一 周二 周三 周四 周五\n" in days.text
    assert not await me.say("谢谢！", answered=False)
    for line in (
        "/help",
        "/feeds",
        "/latest",
        "/story 1",
        "/search 扩展坞",
        "/why 1",
        "/brief",
        "/settings 25点",
    ):
        screens.append(await me.command(line))

    words = {
        word.lower() for screen in screens for text in (screen.text, *screen.labels) for word in text.split()
    }
    assert not words & {"the", "and", "of", "is", "to", "your", "feed", "feeds", "story", "ask", "report"}
    assert "Settings" in (await me.command("/settings language English")).text
