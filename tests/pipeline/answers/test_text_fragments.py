import re
from urllib.parse import unquote

from hypothesis import given
from hypothesis import strategies as st

from pipeline.answers.text_fragments import link_to

PAGE = "https://example.org/a?b=1"


def test_a_short_passage_is_given_whole_and_a_long_one_by_its_ends():
    assert (
        link_to(PAGE, "“A four-crown toll, & more.”")
        == f"{PAGE}#:~:text=A%20four%2Dcrown%20toll%2C%20%26%20more"
    )
    long = "One two three four five six seven eight nine ten eleven twelve."
    assert unquote(link_to(f"{PAGE}#part", long)) == (
        f"{PAGE}#part:~:text=One two three four five,eight nine ten eleven twelve"
    )
    assert link_to("", long) == ""


@given(
    st.lists(
        st.sampled_from([*"\n ,-&#%。，", "word", "3.5%", "[1]", "青岚地铁", "it's"]) | st.text(max_size=4)
    )
)
def test_a_fragment_holds_only_the_passages_own_words_in_order(pieces):
    passage = "".join(pieces)
    page, _, directive = link_to(PAGE, passage).partition("#:~:text=")
    assert page == PAGE
    assert re.fullmatch(r"[\w%.~]*(,[\w%.~]+)?", directive, re.ASCII)
    ends = [unquote(end) for end in directive.split(",")]
    assert not any("\n" in end for end in ends)
    assert re.search(".*".join(map(re.escape, ends)), passage, re.DOTALL)
