from hypothesis import given
from hypothesis import strategies as st

from bot.delivery.splitting import split
from bot.messages.message import Block, Button, Message, Span, Subject

LIMIT = 120
spans = st.builds(
    Span, st.text("ab 。.", min_size=1, max_size=200), st.sampled_from(["", "http://a.example/1"])
)
lines = st.lists(spans, min_size=1, max_size=3)
blocks = st.builds(Block, st.lists(lines, max_size=3), st.just([]) | lines, st.lists(lines, max_size=3))


def all_spans(message):
    return [span for b in message.blocks for line in (b.title, *b.lines, *b.folded) for span in line]


def fits(message):
    return sum(len(span.text) + len(span.url) for span in all_spans(message)) <= LIMIT


@given(st.lists(blocks, max_size=4))
def test_every_part_fits_and_no_text_or_link_is_lost(blocks):
    message = Message(blocks, [[Button("More", "latest")]])
    parts = split(message, fits)

    def linked_characters(spans):
        return [(character, span.url) for span in spans for character in span.text]

    assert all(map(fits, parts))
    assert linked_characters(s for part in parts for s in all_spans(part)) == linked_characters(
        all_spans(message)
    )
    assert [bool(part.buttons) for part in parts] == [False] * (len(parts) - 1) + [True]


def test_stories_stay_whole_and_a_heading_stays_with_its_story():
    def story(number):
        return Block([[Span("x" * 45)]], [Span(f"Story {number}")], subject=Subject(number))

    heading = Block(title=[Span("Tech")])
    parts = split(Message([story(1), story(2), heading, story(3)]), fits)
    assert [part.blocks for part in parts] == [[story(1), story(2)], [heading, story(3)]]


def test_a_link_too_long_for_any_message_is_spelled_out():
    url = "http://a.example/" + "p" * 300
    parts = split(Message([Block([[Span("Read", url)]])]), fits)
    assert all(map(fits, parts))
    assert "".join(span.text for part in parts for span in all_spans(part)) == "Read" + url
