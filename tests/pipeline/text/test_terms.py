import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.text.glossary import is_proper, translations
from pipeline.text.terms import simplified, terms


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The Fed's rate-cuts", "fed rate cutting"),
        ("U.S. café, 74th", "us cafe 74"),
        ("ＧＰＴ－５ costs $1,200", "gpt5 cost 1200"),
        ("英偉達發佈", "英伟达发布"),
    ],
)
def test_spellings_that_mean_the_same(one, other):
    assert terms(one) == terms(other) != []


def test_mixed_scripts_part_and_chinese_comes_in_pairs():
    assert terms("OpenAI宣布降息3.5%，H100") == ["openai", "宣布", "布降", "降息", "3.5", "h100"]


@given(st.text())
def test_a_term_is_safe_in_a_full_text_query(text):
    assert not any(re.search(r"[\s\"'\\:*\0]", term) or not term for term in terms(text))
    assert len(simplified(text)) == len(text)


def test_the_glossary_goes_both_ways():
    assert translations("英偉達") == ["nvidia"]
    assert "利率" in translations("interest rates")
    assert translations("zzyzx") == []
    assert [is_proper(word) for word in ("特朗普", "电池", "青岚")] == [True, False, None]
