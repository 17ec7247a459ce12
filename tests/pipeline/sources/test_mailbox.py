"""Newsletters from a real Dovecot."""

import json

import pytest
from sqlmodel import select

from config.settings_file import load_settings
from pipeline.sources.mail import mail_source, mailbox
from storage.tables.articles import Article
from tests.support import dovecot
from tests.support.newsletters import OPT_OUT, issue
from tests.support.running import Running
from tests.support.stand_ins.origin import Origin
from tests.support.stand_ins.sites import Post
from tests.support.stand_ins.telegram import Telegram

pytestmark = pytest.mark.skipif(not dovecot.PROGRAM, reason="needs Dovecot (Debian's dovecot-imapd)")

NOTES = "notes@tide.test"
MUD = (
    "The harbour board voted on Monday to dredge the north channel, which silted up in the autumn gales. "
    "Work starts in March and will cost four million pounds. Trawlers must use the south quay until June."
)
EVENTS = {
    "Skerrow ferry resumes": "The Skerrow ferry sailed again on Monday after a month of repairs "
    "to its propeller. Islanders had been relying on a fishing boat for their post and their groceries.",
    "Astronomers find a comet with two tails": "Astronomers at the Varnok observatory have found a comet "
    "that trails both dust and sodium. It will pass the sun in October, and should be visible by eye.",
}


@pytest.fixture(scope="module")
def server():
    with dovecot.running() as running:
        yield running


@pytest.fixture
def folder(server, home, monkeypatch):
    name = server.new_folder()
    settings = {"host": "127.0.0.1", "port": server.port, "ca_file": server.certificate, "folder": name}
    for key, value in (settings | {"user": dovecot.USER, "password": dovecot.PASSWORD}).items():
        monkeypatch.setenv(f"DAYBRIEF_IMAP_{key.upper()}", str(value))
    return name


def titles(daybrief):
    return sorted(article["title"] for article in daybrief.json("articles"))


def poll(app, daybrief):
    report = app.poller.poll_feeds([int(feed["id"][1:]) for feed in daybrief.json("feeds")])
    assert not report.failures
    return report.new, report.updated


async def test_an_owner_follows_a_sender_and_nothing_is_touched_or_given_away(server, folder, home, caplog):
    tracker = Origin()
    html = f"""<p>{MUD}</p><img src="{tracker.base}/pixel"><p><a href="{tracker.base}/in">Sign in</a></p>
    <p><a href="{OPT_OUT}">Unsubscribe</a></p>"""
    server.deliver(folder, issue("North channel to be dredged", html))
    server.deliver(folder, issue("Your code is 481516", text="Type 481516.", to_list=False))
    server.deliver(folder, issue("Lunch?", text="At one.", sender="Bo <bo@home.test>", to_list=False))
    server.deliver(folder, issue("A namesake", text="Other words.", sender=f"Foot <foot{NOTES}>"))
    before = server.files(folder)
    settings = {name: value for name, value in load_settings() if name.startswith("imap_")}
    async with Telegram() as telegram, Running(home, telegram, reranker_model="off", **settings):
        me, group = telegram.private(), telegram.group()
        listed = (await me.command("/newsletters")).text
        assert NOTES in listed and "bo@" not in listed
        assert "Read 1 issue" in (await me.press("Tide Notes")).text
        briefing = await me.command("/brief")
        assert "Tide Notes · /read s1" in briefing.text and "voted on Monday" in briefing.text
        assert MUD in (await me.command("/read s1")).text
        export, data = await me.command("/export"), await me.command("/data")
        assert "left out" in export.text and NOTES.encode() not in export.file.content
        assert json.loads(data.file.content)["subscription"][0]["local_only"]
        assert NOTES not in (await group.command("/newsletters")).text
        assert "owner" in (await group.member(7).command(f"/newsletters {NOTES}")).text
        everything = repr(me.screen) + repr(group.screen) + data.file.content.decode() + caplog.text
    tracker.close()
    assert [word for word in ("7741", "481516", OPT_OUT, tracker.base) if word in everything] == []
    assert not [path for path in home.rglob("*") if path.is_file() and b'tart" 7741' in path.read_bytes()]
    assert not tracker.hits("/pixel") and not tracker.hits("/in")
    assert server.files(folder) == before and len(before) == 4


def test_polls_go_on_from_the_last_and_a_new_uidvalidity_repeats_nothing(
    server, folder, app, daybrief, monkeypatch
):
    def version():
        with mailbox.open_folder(load_settings()) as opened:
            return opened.version

    for day in ("Monday", "Tuesday", "Friday"):
        server.deliver(folder, issue("Tide table", text=f"High water comes late on {day}."))
    daybrief("newsletters", "all")
    with monkeypatch.context() as patch:
        patch.setattr(mail_source, "MESSAGES_A_POLL", 2)
        assert [poll(app, daybrief) for _ in range(3)] == [(2, 0), (1, 0), (0, 0)]
    before = version()
    server.deliver(folder, issue("潮汐周报", text="本周五高潮时间推迟，渔船请留意。"))
    server.renumber(folder)
    assert version() != before
    assert poll(app, daybrief) == (1, 0)
    assert titles(daybrief) == ["Tide table"] * 3 + ["潮汐周报"]


def test_a_huge_or_unreadable_message_keeps_its_subject_and_holds_up_no_other(server, folder, app, daybrief):
    server.deliver(folder, issue("Huge", text=f"{MUD[:70]}\n" * (mailbox.LARGEST_MESSAGE // 70)))
    server.deliver(folder, issue("Deep", "<div>\n" * 20_000 + MUD))
    server.deliver(folder, issue("Plain", text=MUD))
    daybrief("newsletters", NOTES)
    assert poll(app, daybrief) == (3, 0)
    texts = {article["title"]: article["text"] for article in daybrief.json("articles")}
    assert texts == {"Huge": "", "Deep": "", "Plain": MUD}


def test_a_digest_joins_no_story_and_an_issue_on_one_event_does(server, folder, app, daybrief, web):
    ferry, comet = (Post(title, text) for title, text in EVENTS.items())
    items = [(ferry.title, ferry.text), (comet.title, comet.text), ("Dredging", MUD)]
    server.deliver(folder, issue(f"{ferry.title}!", "".join(f"<h2>{a}</h2><p>{b}</p>" for a, b in items)))
    server.deliver(folder, issue(comet.title, text=comet.text, sender="Sky <sky@night.test>"))
    daybrief("add", web.feed("Wire", [ferry, comet]))
    daybrief("newsletters", "all")
    daybrief("fetch")
    stories = {}
    with app.db.read() as session:
        for article in session.exec(select(Article)):
            stories.setdefault(article.story_id, []).append(article.title)
    assert sorted(stories.values()) == sorted([[ferry.title], [f"{ferry.title}!"], [comet.title] * 2])


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("PASSWORD", "wrong 7741", "refused the login"),
        ("PASSWORD", "错误 7741", "refused the login"),
        ("FOLDER", "订阅", "cannot open the folder"),
        ("CA_FILE", None, "certificate is not trusted"),
        ("HOST", "localhost", "for another name"),
        ("CA_FILE", "missing.pem", "readable PEM"),
        ("USER", None, "No mail folder is connected"),
    ],
)
def test_a_mistake_is_named(folder, daybrief, monkeypatch, name, value, cause):
    monkeypatch.delenv(f"DAYBRIEF_IMAP_{name}")
    if value:
        monkeypatch.setenv(f"DAYBRIEF_IMAP_{name}", value)
    refusal = daybrief.refusal("newsletters")
    assert cause in refusal and "7741" not in refusal


def test_doctor_checks_the_folder_and_starttls_is_verified_too(server, folder, daybrief, monkeypatch):
    def finding():
        checks = json.loads(daybrief.attempt("doctor", "--json").out)["checks"]
        return next(check["text"] for check in checks if check["area"] == "mail")

    server.deliver(folder, issue("Plain", text=MUD))
    monkeypatch.setenv("DAYBRIEF_IMAP_PORT", str(server.starttls_port))
    assert "imap_starttls" in finding()
    monkeypatch.setenv("DAYBRIEF_IMAP_STARTTLS", "1")
    assert "holds 1 message" in finding()
    monkeypatch.delenv("DAYBRIEF_IMAP_CA_FILE")
    assert "not trusted" in finding()
