import time

import pytest

from pipeline.briefing.editor.review import review

ALIKE = [
    "Lanxin芯片主管Ada Quill跳槽至Norrtek",
    "Lanxin芯片主管Ada Quill加入Norrtek",
    "Lanxin芯片主管Ada Quill转投Norrtek",
]


def for_each(verdict):
    return lambda call: "\n".join(f"{n}: {verdict(text)}" for n, text in enumerate(call.passages, 1))


def reviewed(bench, entries):
    return review(
        bench.app.llm, bench.app.similarity, bench.chat, entries, len(entries), time.monotonic() + 60
    )


@pytest.mark.parametrize(
    ("verdict", "sizes"), [("same", [2, 1]), ("different", [1, 1, 1]), ("maybe", [1, 1, 1])]
)
def test_the_judge_folds_mixed_script_headlines_of_one_event(bench, verdict, sizes):
    api = bench.serve(route_labels="builtin")
    api.lines["judge"] = for_each(lambda _: verdict)
    entries = [bench.entry(ALIKE[0], ""), bench.entry("ferry"), bench.entry(ALIKE[1], "")]
    assert [len(entry.reports) for entry in reviewed(bench, entries)] == sizes
    assert [len(call.passages) for call in api.calls] == [1]


def test_a_verdict_that_folds_away_more_than_half_is_thrown_out(bench):
    api = bench.serve(route_labels="builtin")
    api.lines["judge"] = for_each(lambda _: "same")
    entries = [bench.entry(title, "") for title in ALIKE]
    assert reviewed(bench, entries) == entries
    assert len(reviewed(bench, [*entries, bench.entry("ferry")])) == 2


def test_the_cloud_judges_no_pair_with_a_local_only_side(bench):
    api = bench.serve(route_labels="builtin")
    reviewed(bench, [bench.entry(ALIKE[0], ""), bench.entry(ALIKE[1], "", local_only=True)])
    assert not api.calls


def test_labels_improve_and_keywords_must_be_in_the_article(bench):
    api = bench.serve(route_judge="builtin")
    api.lines["labels"] = "1: opinion | 0.1 | ferry, submarine\n2: news | 0.9 | merger\n3: poem | 7 | x"
    entries = [bench.entry(name) for name in ("ferry", "vault", "chips")]
    vault, ferry, chips = reviewed(bench, entries)
    assert (ferry.lead.kind, ferry.lead.quality, ferry.lead.keywords) == ("opinion", 0.1, ("ferry",))
    assert (vault.lead.quality, chips) == (0.9, entries[2])
    reviewed(bench, entries[::-1])
    assert len(api.calls) == 1


@pytest.mark.parametrize("starred", [False, True])
def test_interests_lift_and_rule_out_but_never_hide_a_starred_post(bench, starred):
    api = bench.serve(route_judge="builtin")
    api.lines["interests"] = for_each(
        lambda text: "yes" if "芯片" in text else "no" if "merger" in text else "neutral"
    )
    bench.chat.interests = "chips, not mergers"
    vault, ferry, chips = bench.entry("vault", starred=starred), bench.entry("ferry"), bench.entry("chips")
    titles = [entry.title for entry in reviewed(bench, [vault, ferry, chips])]
    assert titles == [chips.title, *[vault.title] * starred, ferry.title]
    assert "chips, not mergers" in api.of("interests")[0].text
