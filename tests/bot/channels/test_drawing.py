"""Generated feed text, drawn and split by the real code and read by the stand-ins' own parsers."""

import random
from urllib.parse import unquote

import pytest

from bot.channels.discord import layout
from bot.channels.telegram import markup
from bot.delivery.splitting import split
from bot.messages.message import Block, Button, Message, Span
from bot.messages.rendering import JOINER
from tests.support.stand_ins import discord_markup, telegram_markup

HOSTILE = [
    *"<>&*_~|`\\[]()#@/$-+:.!\"'",
    *[
        "<b>",
        "</a>",
        "<br>",
        "&amp;",
        "&#60;",
        '<a href="tg://user?id=1">',
        "<blockquote>",
        "**",
        "__",
        "~~",
        "||",
    ],
    *[
        "```",
        "@everyone",
        "@here",
        "<@42>",
        "<@&7>",
        "<#1>",
        "</ban:1>",
        "<t:1:R>",
        ":smile:",
        "@durov",
        "/start",
    ],
    *[
        "/remove@daybrief_test_bot",
        "#tag",
        "#话题",
        "$NVDA",
        "[a](https://evil.example/x)",
        "](https://evil.example/y)",
        "https://evil.example/@me",
    ],
    *[
        "tg://resolve?domain=x",
        "example.com",
        "me@example.com",
        "\n",
        "\n# ",
        "\n> ",
        "\n- ",
        "\n1. ",
        "\n-# ",
        "1. ",
    ],
    *["😀", "👩‍👩‍👧", "降息", "。", "“", "word", "Rates fell", " ", " ", " ", "  "],
]
URL_ENDS = [
    "",
    "_(b)",
    "?a=1&b=2",
    '"x',
    "/中文",
    "#:~:text=a%20b",
    "*|`",
    " c",
    "/@me",
    "<i>",
    "/" + "long" * 150,
]


def read_on_telegram(part):
    keyboard = markup.keyboard(part)
    request = {
        "text": markup.draw(part),
        "parse_mode": "HTML",
        "reply_markup": keyboard and keyboard.to_dict(),
    }
    return telegram_markup.read_message(1, request)[0]


def read_on_discord(part):
    drawn = layout.lay_out(part)
    body = {"content": drawn.content, "embeds": [embed.to_dict() for embed in drawn.embeds()]}
    body |= {"components": layout.view(part, "en", False).to_components(), "allowed_mentions": {"parse": []}}
    return discord_markup.read_message(1, body)


@pytest.fixture(params=["telegram", "discord"])
def show(request):
    fits, read = (
        (markup.fits, read_on_telegram) if request.param == "telegram" else (layout.fits, read_on_discord)
    )
    return lambda message: [read(part) for part in split(message, fits)]


def ink(text):
    return "".join(text.replace(JOINER, "").replace("↗", "").split())


def generated(seed):
    rng = random.Random(seed)

    def span():
        text = "".join(rng.choices(HOSTILE, k=rng.choice([1, 1, 2, 3, 8, 30])))
        url = f"https://news.example/{rng.random()}{rng.choice(URL_ENDS)}" if rng.random() < 0.3 else ""
        return Span(text, url, rng.choice(["", "", "", "bold", "italic", "code"]) if text != "/start" else "")

    def lines(most):
        return [[span() for _ in range(rng.randint(1, 4))] for _ in range(rng.randint(0, most))]

    blocks = [
        Block(lines(3), [Span("Story "), span()], lines(3), [Button(str(number), f"story s{number}")])
        for number in range(rng.choice([1, 1, 3, 30]))
    ]
    return Message(blocks, askable=True)


def links_of(message):
    lines = [line for block in message.blocks for line in (block.title, *block.lines, *block.folded)]
    return [span.url for line in lines for span in line if span.url]


def test_feed_text_stays_text_and_nothing_is_lost(show):
    for seed in range(50):
        message = generated(seed)
        parts = show(message)
        assert ink("".join(part.text for part in parts)) == ink(message.text()), seed
        shown = [unquote(link.url) for part in parts for link in part.links if "news.example" in link.url]
        assert shown == [unquote(url) for url in links_of(message)], seed
        assert not [live for part in parts for live in part.mentions + part.commands], seed
        assert not [link for part in parts for link in part.links if link.url.startswith("tg:")], seed
        pressable = [key.label for part in parts for key in part.buttons if key.label != "Ask"]
        assert pressable == [button.label for block in message.blocks for button in block.buttons], seed


def test_many_short_links_are_split_before_any_is_dropped(show):
    outlets = [[Span(f"Outlet {n}", f"https://n.example/{n}"), Span(" a.com b.org")] for n in range(260)]
    parts = show(Message([Block(title=[Span("A big day")], folded=outlets)]))
    assert [link.text for part in parts for link in part.links if "n.example" in link.url] == [
        f"Outlet {n}" for n in range(260)
    ]


@pytest.mark.parametrize(
    "text", ["word " * 3000, "字" * 13000, "😀" * 7000, "<&>" * 4000, "*_" * 5000], ids=range(5)
)
def test_one_huge_paragraph_is_never_cut(show, text):
    assert ink("".join(part.text for part in show(Message.of(text)))) == ink(text)


def test_an_address_too_long_for_a_link_is_spelled_out(show):
    url = "https://news.example/" + "x" * 12_000
    assert url in ink("".join(part.text for part in show(Message([Block([[Span("Read", url)]])]))))


@pytest.mark.parametrize("url", ["tg://user?id=42", "javascript:alert(1)", "https://", "file:///etc/passwd"])
def test_only_web_pages_are_linked(show, url):
    [part] = show(Message([Block([[Span("Read on", url)]])]))
    assert (part.text, part.links, part.mentions) == ("Read on", [], [])


def test_control_characters_and_broken_emoji_are_left_out(show):
    [part] = show(Message.of("a\x00b\ud83dc\u202ed"))
    assert part.text == "abcd"


def test_stories_are_split_between_and_keep_their_folded_part(show):
    stories = [
        Block(
            [[Span(f"First {n}.")]],
            [Span(f"Story {n}", f"https://n.example/{n}")],
            [[Span("More. " * 90 + f"End {n}.")]],
        )
        for n in range(25)
    ]
    parts = show(Message(stories))
    assert len(parts) > 1
    assert all(part.text.startswith("Story") for part in parts)
    assert all(part.text.count("Story") == part.text.count("End") for part in parts)
    assert ink("".join(part.text for part in parts)) == ink(Message(stories).text())
    if any(part.folded for part in parts):  # Discord cannot fold.
        assert [text for part in parts for text in part.folded] == [s.folded[0][0].text for s in stories]


def test_a_citation_number_is_its_own_link(show):
    [part] = show(
        Message([Block([[Span("Rates fell. "), Span("[1]", "https://n.example/a#:~:text=Rates%20fell")]])])
    )
    assert part.links == [("[1]", "https://n.example/a#:~:text=Rates%20fell")]


def test_the_bots_own_commands_are_tappable_on_telegram():
    shown = read_on_telegram(Message([Block([[Span("/help", style="code"), Span(" not /status")]])]))
    assert shown.commands == ["/help"]


def test_a_full_keyboard_does_not_shred_the_text(show):
    keys = [[Button(f"{row}{n}", "help") for n in range(5)] for row in range(5)]
    [part] = show(Message([Block([[Span("Pick one")]])], keys, askable=True))
    assert part.text == "Pick one"
