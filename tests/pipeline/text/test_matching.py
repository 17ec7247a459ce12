import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.text.matching import mentions


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("mac", "新款Mac发布"),
        ("MAC", "The Mac’s new chip"),
        ("mac", "新款Ｍａｃ发布"),
        ("beyonce", "Beyoncé tours again"),
        ("москва", "МОСКВА объявила"),
        ("elon musk", "Elon\u00a0Musk sues"),
        ('"open source"', "An open-source model"),
        ("gpt-5", "GPT5来了"),
        ("iphone", "iPhone15开售"),
        ("c++", "What is new in C++?"),
        (".net", "Moving to .NET 9"),
        ("苹果", "蘋果公司發布新品"),
        ("足球", "中国足球队获胜"),
        ("上海", "上海市发布通知"),
        ("特朗普", "特朗普通过了法案"),
        ("罗马", "罗马市长访问罗马尼亚"),
        ("北京", "北京大学开学"),
        ("俄罗斯", "俄罗斯联邦政府"),
        ("新能源", "新能源汽车销量上升"),
        ("nvidia", "英伟达发布财报"),
        ("英伟达", "Nvidia beats forecasts"),
    ],
)
def test_found(subject, text):
    assert mentions(text, subject)


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("mac", "A new machine"),
        ("mac", "新款iMac发布"),
        ("ai", "He said it again"),
        ("caf", "A café opened"),
        ("gpt-4", "GPT-45 is out"),
        ("the rapist", "A therapist spoke"),
        ("c++", "Plan C failed"),
        ("a.*z", "a to z"),
        ("华为", "他的才华为人称道"),
        ("印度", "印度尼西亚发生地震"),
        ("罗马", "罗马尼亚举行大选"),
        ("巴拉", "巴拉圭举行大选"),
        ("俄罗斯", "白俄罗斯举行大选"),
        ("几内亚", "巴布亚新几内亚发生地震"),
        ("Haiti", "台风逼近沿海地区"),
        ("  ", "Anything at all"),
    ],
)
def test_not_found(subject, text):
    assert not mentions(text, subject)


@given(st.text("abcdefé", min_size=1, max_size=8), st.sampled_from([" ", ", ", "的", "（", "\n"]))
def test_a_word_is_found_alone_and_never_inside_another(word, gap):
    assert mentions(f"xx{gap}{word.upper()}{gap}yy", word)
    assert not mentions(f"xx{gap}z{word}{gap}{word}z", word)
