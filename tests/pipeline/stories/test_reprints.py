import pytest

from pipeline.stories.reprints import is_reprint
from storage.queries.reader import stories
from storage.tables.articles import Extent
from tests.support.reports import BAKERY, FERRY, RATES, file

TITLE, TEXT = FERRY[0]
LONG = f"{TEXT}\n\n{BAKERY[1]}\n\n{RATES[0][1]}"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (TEXT, f"PORT ELSMERE (Harbour Wire) - {TEXT}\n\nReporting by Ada Quill."),
        (f"By Tom Reed\n\n{TEXT}", f"By Mia Holt\n\n{TEXT}"),
        (TEXT, TEXT.replace(", ", " , ").upper()),
        (RATES[1][1], f"海港通讯社电 {RATES[1][1]}（编辑：林舟）"),
    ],
)
def test_credits_and_formatting_make_no_new_text(first, second):
    assert is_reprint((TITLE, "Ferry drama"), (first, second))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (TEXT, FERRY[1][1]),
        (LONG, LONG.replace("9.25%", "9.75%")),
        (LONG, LONG.replace("Skerry", "Fulmar")),
        (LONG, LONG.replace("Wednesday", "Friday")),
        (f"March 3. {LONG}", f"March 4. {LONG}"),
        (TEXT, f"{TEXT}\n\n{FERRY[2][1]}"),
        (RATES[1][1], RATES[1][1].replace("3.8", "4.1")),
        ("Read the full story on our site.", "Read the full story on our site."),
    ],
)
def test_other_facts_more_facts_or_a_mere_notice_are_no_reprint(first, second):
    assert not is_reprint((TITLE, TITLE), (first, second))
    assert not is_reprint((TITLE, TITLE), (second, first))


@pytest.mark.parametrize(
    ("report", "title", "lead", "is_news"),
    [
        (FERRY[0], "Ferry captain arrested", "Police arrested the captain overnight.", True),
        (FERRY[0], TITLE, "The bill has reached 40,000 crowns.", True),
        (RATES[1], "央行行长宣布辞职", "行长随后宣布辞职。", True),
        (FERRY[0], "Ferry drama", "This story first appeared in the Harbour Post.", False),
        (FERRY[0], "Shock and drama at sea", "Shock and drama at sea", False),
        (RATES[1], "意外之举震动市场", "意外之举震动市场", False),
    ],
)
def test_an_old_report_topped_with_news_is_no_reprint(report, title, lead, is_news):
    assert is_reprint((title, report[0]), (f"{lead}\n\n{report[1]}", report[1])) != is_news


def test_reprints_share_a_group_and_a_story_in_one_poll_or_many(seeder):
    first, exact, edited, independent = file(
        seeder, [FERRY[0], FERRY[0], ("Ferry drama", f"(Wire) {TEXT}"), FERRY[1]]
    )
    seeder.fold()
    late = seeder.file("Late", TITLE, f"{TEXT}\n\nCopyright Harbour Wire.")
    seeder.fold()
    assert [seeder.article(a).original_id for a in (first, exact, edited, late)] == [first] * 4
    assert seeder.article(independent).original_id == independent
    assert len(seeder.groups()) == 1


def test_a_reprint_is_no_surer_of_its_story_than_its_original(seeder):
    first = seeder.file("One", *FERRY[0], story_id=7, story_confidence=0.2)
    seeder.fold()
    second = seeder.file("Two", *FERRY[0])
    seeder.fold()
    assert seeder.article(second).story_confidence == seeder.article(first).story_confidence == 0.2


def test_many_reprints_do_not_hide_the_story_from_their_original(seeder):
    seeder.file("Local", *FERRY[1])
    seeder.fold()
    file(seeder, [(TITLE, f"{TEXT}\n\nFrom desk {letter * 3}.") for letter in "abcdefghijklmn"])
    seeder.fold()
    assert len(seeder.groups()) == 1


def test_the_very_same_text_is_a_reprint_even_of_a_closed_story(seeder):
    old = seeder.file("One", *FERRY[0], days_ago=30)
    seeder.fold()
    new = seeder.file("Two", *FERRY[0])
    seeder.fold()
    assert seeder.article(new).original_id == old


@pytest.mark.parametrize(
    ("text", "extent"), [("", Extent.HEADLINE), (TEXT, Extent.SUSPECT), ("Comments", Extent.FULL)]
)
def test_sharing_an_empty_or_suspect_text_makes_no_reprint(seeder, text, extent):
    articles = [seeder.file(outlet, "Live updates", text, extent=extent) for outlet in ("One", "Two")]
    seeder.fold()
    assert [seeder.article(article).original_id for article in articles] == articles


def test_a_reprint_that_is_rewritten_is_a_reprint_no_more(seeder):
    first, second = file(seeder, [FERRY[0], FERRY[0]])
    seeder.fold()
    seeder.revise(second, *FERRY[1])
    seeder.fold()
    assert seeder.article(second).original_id == second
    assert seeder.groups() == [[first, second]]


def test_a_chat_that_follows_only_the_reprint_is_briefed_on_it_and_sees_no_other(seeder, app):
    from bot.commands.news.scheduled import briefing
    from storage.queries.messaging import chats

    chat = seeder.chat("Outlet 1")
    _, reprint = file(seeder, [FERRY[0], ("Ferry drama", TEXT)])
    seeder.fold()
    with app.db.read() as session:
        seen = stories.articles(session, chat, seeder.stories()[reprint])
        shown = briefing(app, chats.get(session, chat)).text()
    assert [article.id for article in seen] == [reprint]
    assert "Ferry drama" in shown
    assert TITLE not in shown and "Outlet 0" not in shown
