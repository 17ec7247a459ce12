"""What a private feed's address, or a feed's control characters, could reach."""

import json
from datetime import UTC, datetime
from unittest import mock

import pytest
from sqlmodel import select

from config.settings_file import load_settings
from pipeline.app import App
from pipeline.http.privacy.scrubbing import Scrubber
from storage.tables.feeds import Feed
from tests.support.running import Running
from tests.support.stand_ins.discord import Discord
from tests.support.stand_ins.telegram import Telegram

TOKEN, HASH = "qzkvhwpxjrtbmgdyfncl", "k3j4h5"


def publish(web, items, path=f"/feeds/{TOKEN}.json", title="Members"):
    now = datetime.now(UTC).isoformat()
    items = [{"date_published": now} | item for item in items]
    feed = {"version": "https://jsonfeed.org/version/1.1", "title": title, "items": items}
    return web.put(path, json.dumps(feed), "application/feed+json")


@pytest.fixture
def telling(web, ferry, comet):
    """A feed that says its own secrets wherever it can. Its items have no ids."""
    url = f"{web.base}/feeds/{TOKEN}.json?user=ann&hash={HASH}"
    items = [
        {
            "url": f"{web.base}/ferry?id=4&hash={HASH}",
            "title": f"{ferry.title} ({TOKEN})",
            "content_text": f"The Skerrow ferry news is in your private feed at {url} today. {ferry.text}",
        },
        {"url": f"{web.base}/feeds/{TOKEN}/comet", "title": comet.title, "content_text": comet.text},
    ]
    publish(web, items, title=f"Members {TOKEN}")
    return url, items


def secrets_in(text):
    return [secret for secret in (TOKEN, HASH) if secret in text]


@pytest.mark.parametrize("platform", [Telegram, Discord])
async def test_a_group_sees_a_name_and_a_host_and_files_go_to_the_admin(platform, home, web, telling, ferry):
    url, _ = telling
    worded = publish(web, [], "/purple-horse-battery.json", "Worded")
    async with platform() as server, Running(home, server, reranker_model="off"):
        admin, group = server.private(), server.group()
        await admin.command("/help")
        lines = (f"/add {url} {worded} {web.base}/gone/purple ftp://a.test/purple", "/brief", "/story 1")
        for line in (*lines, "/feeds members", "/feeds worded", "/search ferry"):
            await group.command(line)
        assert "Worded" not in (await group.command("/feeds horse")).text
        assert "admins" in (await group.member(7).command("/export")).text
        for line in ("/export", "/data"):
            assert "so I sent it" in (reply := await group.command(line)).text and reply.file is None
            assert secrets_in(admin.unread().file.content.decode()) == [TOKEN, HASH]
        seen = repr([vars(shown) for shown in group.place.shown.values()])
        assert ferry.title in seen and f"{web.base}/ferry?id=4" in seen
        assert secrets_in(seen) == [] and "purple" not in seen


async def test_a_file_that_cannot_go_in_private_goes_nowhere(home, telling):
    async with Telegram() as server, Running(home, server, reranker_model="off"):
        group = server.group()
        await group.command(f"/add {telling[0]}")
        reply = await group.command("/export")
        assert "could not send" in reply.text and reply.file is None
        anonymous = {"sender_chat": group.chat.as_json()}
        await group.write("/export", **anonymous)
        reply = await group.wait("could not send")
        assert reply.file is None


def test_a_page_is_scrubbed_like_its_feed(daybrief, follow, web, ferry):
    paragraphs = "".join(
        f"<p>{part}</p>" for part in [*ferry.text.split("\n\n"), f"Your key is {TOKEN}."] * 3
    )
    page = web.put(
        "/ferry", f"<html><body><article><h1>{ferry.title}</h1>{paragraphs}</article></body></html>"
    )
    follow(publish(web, [{"url": page, "title": ferry.title}]))
    [article] = daybrief.json("articles")
    assert "Your key is ***." in article["text"] and TOKEN not in article["text"]


def test_what_an_earlier_release_stored_is_scrubbed_and_not_sent_again(
    daybrief, follow, home, web, telling, monkeypatch
):
    url, items = telling
    monkeypatch.setenv("DAYBRIEF_PUBLISH_FOLDER", str(site := home.parent / "site"))
    with (
        mock.patch.object(Scrubber, "text", lambda _, text: text),
        mock.patch.object(Scrubber, "without_parameters", lambda _, link: link),
        mock.patch("pipeline.http.privacy.private_urls.opaque_parts", lambda _: []),
    ):
        follow(url)
        assert secrets_in(daybrief("brief")) == [TOKEN, HASH]
        daybrief("save", "1")
        daybrief("save", "2")
    assert secrets_in((site / "atom.xml").read_text()) and not daybrief.json("feeds")[0]["local_only"]
    with App(load_settings(home)) as app, app.db.write() as session:
        session.exec(select(Feed)).one().scrubbed = False

    data = daybrief.json("data")
    assert data.pop("feeds")[0]["url"] == url and data["subscription"][0]["local_only"]
    shown = [daybrief(*line.split()) for line in ("articles --json", "save", "story 1", "story 2", "feeds")]
    assert secrets_in(json.dumps([data, shown, [path.read_text() for path in site.iterdir()]])) == []
    assert daybrief.json("search", TOKEN) == [] and daybrief.json("search", "ferry")

    publish(web, items[::-1])
    counts = daybrief.json("fetch")
    assert (counts["new"], counts["updated"], daybrief.json("brief")["stories"]) == (0, 0, [])


def test_no_control_character_reaches_the_terminal(daybrief, follow, web, ferry, tmp_path, monkeypatch):
    odd = "\x9b2J\x9d0;x\x9c\u202e"
    item = {"url": f"{web.base}/a", "title": ferry.title + odd, "content_text": odd + ferry.text}
    follow(publish(web, [item], "/feed.json", f"Courier{odd}"))
    lines = ["brief --dry-run --format markdown", "brief --dry-run --format html", "brief", "save 1"]
    for line in [*lines, "data", "data --json", "export", "feeds", "articles", "articles --json"]:
        result = daybrief.attempt(*line.split())
        assert result.status == 0 and not set(result.out + result.err) & set("\x9b\x9c\x9d\u202e"), line
    assert json.loads(daybrief("data"))["articles"][0]["title"] == daybrief.json("articles")[0]["title"]
