"""A wrong meaning in the right words, and names left in their own spelling."""

import pytest

from pipeline.llm.checker.citations import may_show
from pipeline.llm.checker.sentence import objection
from pipeline.llm.prompt import language_rule

ENGLISH = (
    "The mill's exports rose 12% in spring, while its costs fell 4%. "
    "The owners didn't sell the warehouse. The mill will build a second furnace."
)
CHINESE = "工厂春季出口增长12%，成本下降4%。业主没有出售仓库。工厂将建造第二座熔炉。"


@pytest.mark.parametrize("evidence", [ENGLISH, CHINESE])
@pytest.mark.parametrize(
    ("kind", "sentence", "true", "false"),
    [
        ("direction", "The mill's exports {} 12% in spring.", "climbed", "dropped"),
        ("direction", "工厂的成本{}4%。", "减少", "上升"),
        ("negation", "The owners {} sell the warehouse.", "did not", "did"),
        ("negation", "业主{}出售仓库。", "并未", "已经"),
        ("negation", "The mill {} build a second furnace.", "will", "won't"),
        ("plan", "工厂{}建造第二座熔炉。", "计划", "已经"),
    ],
)
def test_a_turned_meaning_is_caught_in_either_language(evidence, kind, sentence, true, false):
    assert objection(sentence.format(true), evidence) is None
    assert objection(sentence.format(false), evidence).kind == kind


def test_an_english_sentence_may_copy_a_chinese_name_but_not_invent_one():
    evidence, sentence = "三川澜芯发布新款芯片。", "{} released a new chip."
    assert "Chinese characters" in language_rule("en", [evidence])
    assert may_show(sentence.format("三川澜芯"), "en")
    assert objection(sentence.format("三川澜芯"), evidence) is None
    assert objection(sentence.format("远岚动力"), evidence) == ("name", "远岚动力")


def test_chinese_with_latin_words_is_not_english():
    assert not may_show("苹果发布 app store 新规则，开发者不满。", "en")
