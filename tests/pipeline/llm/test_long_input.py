"""Nothing that a reader sends is cut without a word."""

from pipeline.answers.generative import compose, rewrite

QUESTION = "I have been following this for a while. " * 30 + "Who was hurt?"


def test_a_model_reads_a_long_question_to_its_end(bench):
    local = bench.serve("ollama")
    compose(bench.app.llm, bench.chat, QUESTION, bench.answer(bench.entry("ferry")))
    rewrite(bench.app.llm, bench.chat, QUESTION)
    assert ["Who was hurt?" in call.text for call in local.calls] == [True, True]


def test_a_quote_past_the_limit_is_refused(daybrief):
    assert "2000" in daybrief.refusal("ask", "--quote", "The ferry sank. " * 200, "why?")
