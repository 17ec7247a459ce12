import pytest

from bot.channels.discord import layout
from storage.queries.reader.outlet_name import outlet_name
from tests.support.reader import BANK, FERRY


@pytest.mark.parametrize(
    ("title", "host", "name"),
    [
        ("BBC News - World", "feeds.bbci.co.uk", "BBC News"),
        ("Fisheries | The Coast Herald", "www.coastherald.example", "The Coast Herald"),
        ("World news | Harbour Times", "feeds.feedburner.example", "Harbour Times"),
        ("HT > Business", "rss.harbourtimes.example", "HT"),
        ("Tide Tables: Front Page", "ttrss.example", "Tide Tables"),
        ("Clock Menders – Notes on wheels and springs", "blog.example", "Clock Menders"),
        ("Clock Menders - Medium", "medium.com", "Clock Menders"),
        ("Coast Herald RSS Feed", "coast.example", "Coast Herald"),
        ("国际新闻_海港日报", "hg.example", "海港日报"),
        ("海港日报-财经频道", "hg.example", "海港日报"),
        ("Post-Gazette", "pg.example", "Post-Gazette"),
        ("World News", "wn.example", "World News"),
        ("", "wn.example", ""),
    ],
)
def test_an_outlet_is_named_without_its_section_or_slogan(title, host, name):
    assert outlet_name("", title, f"https://{host}/feed") == name
    assert outlet_name(title, title, f"https://{host}/feed") == name
    assert outlet_name("Mine - all mine", title, f"https://{host}/feed") == "Mine - all mine"


def test_the_byline_is_the_outlets_name(me, store):
    store("Harbour Times - World", [FERRY.report()])
    assert me("/brief").blocks[1].lines[0][0].text == "Harbour Times"


def test_discord_shows_the_lead_and_the_button_brings_the_rest_to_the_presser(me, store):
    store("Harbour Times", [FERRY.report()])
    message = me("/brief")
    [embed] = layout.lay_out(message).embeds()
    assert "212 passengers" in embed.description and "button" in embed.footer.text
    assert "||" not in embed.description and "Lifeboats" not in embed.description
    rest = me(f"/{message.blocks[1].buttons[0].command}", pressed=True, reply_to=me.last_id)
    assert rest.personal and "Lifeboats" in rest.text()
    assert not me("/story 1").personal


def test_headlines_only(me, store):
    store("Harbour Times", [FERRY.report(), BANK.report()])
    assert me("/settings layout headlines").data["headlines_only"]
    message = me("/brief --dry-run")
    assert {block.text()[3:] for block in message.blocks if block.subject} == {
        f"{event.title}\nHarbour Times" for event in (FERRY, BANK)
    }
    assert len(me.press(message, "1").data["summary"]) > 100
    me("/settings 版式 带摘要")
    assert "212 passengers" in me("/brief").text()
