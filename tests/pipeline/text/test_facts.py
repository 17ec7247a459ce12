import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.text.facts import facts_of
from pipeline.text.transliteration import sounds_like


@pytest.mark.parametrize(
    ("value", "forms"),
    [
        (1.2e9, ["1.2 billion", "$1.2B", "1.2bn", "1,200 million", "12亿", "十二億", "１２亿", "120000万"]),
        (35_000, ["35,000", "35k", "thirty-five thousand", "3.5万", "三万五", "三万五千", "3万5000"]),
        (1.2e8, ["1亿2000万", "一亿两千万", "一点二亿", "one hundred twenty million"]),
        (1.2e12, ["1.2万亿", "1.2 trillion"]),
        (105, ["a hundred and five", "一百零五"]),
        (500_000, ["half a million", "50多万"]),
        (30, ["30%", "30 percent", "百分之三十", "三成"]),
        (25, ["a quarter of them", "四分之一"]),
    ],
)
def test_a_number_reads_the_same_in_every_form(value, forms):
    assert {form: facts_of(form).numbers for form in forms} == dict.fromkeys(forms, frozenset([value]))


@pytest.mark.parametrize("text", ["3 to 5 million", "$3-5 million", "300至500万"])
def test_a_range_shares_its_scale(text):
    assert facts_of(text).numbers == {3e6, 5e6}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("in the first seven months", {7}),
        ("his second three-year term", {3}),
        ("in the first quarter", {1}),
        ("2023-24百老汇演出季", {24}),
        ("2023百度世界大会", set()),
        ("2024十大新闻", set()),
        ("2023万圣节", set()),
        ("上涨3百分点", {3}),
        ("亏损30百万元，涉及8百人", {3e7, 800}),
    ],
)
def test_a_neighbouring_word_is_no_part_of_a_number(text, values):
    assert facts_of(text).numbers == values


@pytest.mark.parametrize(
    "text", ["四川十分重视，万一出事一定负责", "one of the first to say so", "They may march."]
)
def test_words_that_only_look_like_numbers_or_dates_are_none(text):
    assert facts_of(text)[1:] == (set(), set())


@pytest.mark.parametrize(
    "text",
    ["July 5, 2031", "5th of July 2031", "Jul. 5, 2031", "2031-07-05", "2031年7月5日", "二〇三一年七月五号"],
)
def test_a_date_reads_the_same_in_every_form(text):
    assert facts_of(text)[1:] == (set(), {"2031", "07-05"})


def test_known_names_are_equal_across_languages_and_scripts():
    english = facts_of("Officials said on Tuesday that Nvidia's Kenyan unit left the U.S. for New Mexico.")
    assert english.names == {"nvidia", "kenya", "united states", "new mexico"}
    assert facts_of("官員週二稱，輝達的肯尼亞分部從美國遷往新墨西哥。") == english


def test_a_forced_capital_makes_no_name():
    assert facts_of("Rain Delays Huge Vote After Varga Quits").names == {"varga"}
    assert facts_of("Rain fell. Varga left with Mr. Brown.").names == {"varga", "brown"}


def test_names_are_matched_by_sound():
    names = {"科瓦尔斯基": "Kowalski", "彼得森": "Peterson", "冈萨雷斯": "Gonzalez", "安德森": "Anderson"}
    for chinese, latin in names.items():
        assert [other for other in names.values() if sounds_like(chinese, other)] == [latin]


@given(st.integers(10_000, 10**12))
def test_any_figure_survives_both_groupings(value):
    high, low = divmod(value, 10_000)
    assert facts_of(f"{value:,} parts").numbers == {value}
    assert facts_of(f"{high}万{low:04}个").numbers == {value}
