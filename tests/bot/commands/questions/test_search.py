import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.stand_ins.sites import Post

POSTS = [
    Post("Chips", "Nvidia released its GPT-5 accelerator.\n\nThe state of the art is costly, at $1,200."),
    Post("芯片", "央行宣布降息之后，英伟达的股价上涨。\n\n分析师养了一只猫咪，还在用iPhone15。"),
    Post("晶片", "颱風過後，台積電恢復生產。"),
    Post("Art", "The art of the state is a café in which C++ is discussed."),
]


@pytest.fixture
def found(me, store):
    store("Harbour Post", POSTS)
    return lambda words: [hit["title"] for hit in me(f"/search {words}").data]


def test_words_phrases_and_scripts(found, me):
    expected = {
        "releasing": ["Chips"],
        "gpt5": ["Chips"],
        "1200": ["Chips"],
        "cafe c++": ["Art"],
        "降息": ["芯片"],
        "股价降息": ["芯片"],
        "猫": ["芯片"],
        "iPhone 15": ["芯片"],
        "台风": ["晶片"],
        "英偉達": ["芯片", "Chips"],
        "nvidia": ["Chips", "芯片"],
        "“state of the art”": ["Chips"],
        '"state and art"': [],
        "nvidia walrus": [],
        '"': [],
    }
    assert {words: found(words) for words in expected} == expected
    assert me("/search costly").data[0]["snippet"] == "The state of the art is costly, at $1,200."


def test_a_snippet_shows_the_word_that_the_headline_lacks(me, store):
    store("Harbour Post", [Post("Bridge opens", "The bridge was late. A toll will repay it.")])
    assert me("/search bridge toll").data[0]["snippet"] == "A toll will repay it."


def test_hits_are_grouped_by_story(me, store):
    event = "The ferry Marigold sank off Cape Orrin in a storm on Monday."
    store(
        "Harbour Post", [Post("Ferry sinks off Cape Orrin", f"{event} All aboard were saved by a trawler.")]
    )
    store(
        "Valley News",
        [Post("Storm sinks Cape Orrin ferry", f"Divers are out. {event} An inquiry opens soon.")],
    )
    message = me("/search Marigold")
    assert (len(message.data), len(message.blocks)) == (2, 1)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from([*"\"'*:^()-+{}\\&|!“”「，？猫\0§", " ", "NEAR", "OR", "art", "降息"])
        | st.text(max_size=3)
    )
)
def test_no_punctuation_breaks_a_search_or_a_question(found, me, pieces):
    text = "".join(pieces)
    for message in (me.draft(f"/search {text}"), me.draft(f"/ask {text}"), me.draft("explain", quote=text)):
        assert "Something went wrong" not in message.text()
