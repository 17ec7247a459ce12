from dataclasses import replace

import pytest

from pipeline.answers.answer import REPORTS_DIFFER, Answer, Statement
from pipeline.answers.generative import compose, rewrite


def ask(bench, question, answer, **options):
    return compose(bench.app.llm, bench.chat, question, answer, **options)


@pytest.mark.parametrize("flavour", ["cloud", "ollama", "llama.cpp"])
def test_native_and_numbered_citations_give_the_same_answer(bench, flavour):
    api = bench.serve(flavour)
    api.lines["answer"] = (
        "Fourteen people were hurt. [2] The ferry had 212 passengers. [1] Nine people died. [2]"
    )
    built, shown = bench.answer(bench.entry("ferry")), []
    answer = ask(bench, "How many were hurt?", built, progress=lambda key, *_: shown.append(key))
    assert [(s.text, s.citations) for s in answer.statements] == [
        ("Fourteen people were hurt.", (built.evidence[1],)),
        ("The ferry had 212 passengers.", (built.evidence[0],)),
    ]
    assert ("search_result" in api.received) == (flavour == "cloud")
    assert shown == ["models.answering"]


def test_the_answer_is_in_the_askers_language(bench):
    api = bench.serve()
    api.lines["answer"] = "船体维修预计花费120万美元。[4]"
    answer = ask(bench, "维修要花多少钱？", bench.answer(bench.entry("ferry")))
    assert answer.statements[0].text == "船体维修预计花费120万美元。"
    assert "$1.2 million" in answer.citations[0].quote
    assert "Simplified Chinese" in api.calls[0].text


def test_a_link_lands_on_the_sentence_that_bears_the_statement_out(bench):
    bench.serve().lines["answer"] = "Norrlink suspended the route until May 20. [1]"
    entry = bench.entry("ferry")
    built = bench.answer(entry)
    answer = ask(
        bench,
        "When will it run?",
        replace(built, evidence=(replace(built.evidence[0], quote=entry.lead.text),)),
    )
    assert [c.quote for c in answer.citations] == [
        "The operator, Norrlink, suspended the route until May 20."
    ]


@pytest.mark.parametrize(("flavour", "found"), [("cloud", False), ("llama.cpp", True)])
def test_only_a_cloud_model_may_overrule_the_built_in_answer_with_a_no(bench, flavour, found):
    bench.serve(flavour).lines["answer"] = "NOT FOUND"
    assert ask(bench, "Who was the captain?", bench.answer(bench.entry("ferry"))).found == found


def test_the_question_is_no_evidence(bench):
    bench.serve().lines["answer"] = "Yes, 90 people were hurt. [2]"
    built = bench.answer(bench.entry("ferry"))
    assert ask(bench, "Is it true that 90 people were hurt?", built) == built


@pytest.mark.parametrize(
    "claim",
    [
        "Norrlink is careless.",
        "It kills 40 people.",
        "The captain was drunk.",
        "It reopens in June.",
        "See sea.example.",
    ],
)
def test_background_is_kept_apart_and_says_nothing_of_the_event(bench, claim):
    general = "A ship is aground when its hull rests on the seabed."
    bench.serve().lines["answer"] = (
        f"The ferry ran aground on Tuesday. [1]\nBACKGROUND: {claim} {general} [1]"
    )
    built = bench.answer(bench.entry("ferry"))
    answer = ask(bench, "What does this mean?", built, quote="ran aground", explain=True)
    assert answer.background == general
    assert [s.text for s in answer.statements] == ["The ferry ran aground on Tuesday."]
    assert not ask(bench, "When was it?", built).background


def test_a_query_is_rewritten_only_with_a_model(bench):
    assert rewrite(bench.app.llm, bench.chat, "boat mishap?") == []
    bench.serve().lines["rewrite"] = "EN: ferry aground\nZH：渡轮搁浅"
    assert rewrite(bench.app.llm, bench.chat, "boat mishap?") == ["ferry aground", "渡轮搁浅"]


def differing(bench):
    early = bench.entry("Ferry aground", "The ferry ran aground and 14 people were hurt.")
    late = bench.entry("Toll rises", "Officials now say that 19 people were hurt on the ferry.")
    evidence = bench.answer(early, late).evidence
    return Answer(tuple(Statement(c.quote, (c,)) for c in evidence), evidence, notes=(REPORTS_DIFFER,))


def test_a_differing_figure_that_the_model_leaves_out_is_still_shown(bench):
    bench.serve().lines["answer"] = "On the ferry, 14 people were hurt. [1]"
    built = differing(bench)
    written, quoted = compose(bench.app.llm, bench.chat, "How many were hurt?", built).statements
    assert (written.text, quoted) == ("On the ferry, 14 people were hurt.", built.statements[1])


def test_a_withdrawn_answer_offers_its_stories_instead(bench):
    bench.serve().lines["answer"] = "NOT FOUND"
    built = differing(bench)
    answer = compose(bench.app.llm, bench.chat, "How many drowned?", built)
    assert (answer.found, answer.notes, set(answer.related)) == (False, (), set(built.citations))
