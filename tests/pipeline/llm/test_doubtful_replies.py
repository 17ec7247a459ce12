from pipeline.replies.intent import Intent
from pipeline.replies.second_opinion import settle

DOUBTFUL = Intent("and the rest of it", {"fact": 0.1, "follow_up": 0.1, "more": 0.45, "read": 0.35})


def test_a_model_settles_only_a_doubtful_reply(bench):
    api = bench.serve(answer_wait_seconds=120)
    api.lines["other"] = "read"
    assert settle(bench.app.llm, bench.chat, DOUBTFUL).kind == "read"
    sure = Intent("more", {"fact": 0.0, "follow_up": 0.0, "more": 0.9, "read": 0.1})
    assert settle(bench.app.llm, bench.chat, sure).kind == "more"
    assert len(api.calls) == 1


def test_a_model_cannot_choose_what_was_not_offered(bench):
    bench.serve(answer_wait_seconds=120).lines["other"] = "erase"
    assert settle(bench.app.llm, bench.chat, DOUBTFUL).kind == "more"
