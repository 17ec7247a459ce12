"""Periods, outlets, old articles, figures that differ, links, and the passage index."""

import pytest
import time_machine

from config.strings import say
from storage.tables.row import utc_now
from tests.support.stand_ins.sites import Post

FILLER = "\n\n".join(
    f"Stall {n} at the autumn fair sold apples, jam and woollen socks all day." for n in range(9)
)


def battery(maker, hours_ago):
    return Post(
        f"{maker} shows a solid-state battery",
        f"{maker} showed a solid-state battery at its own plant.\n\nThe firm is run by {maker}'s founder.",
        hours_ago,
    )


def titles(message):
    return {citation["title"].split()[0] for citation in message.data["citations"]}


@pytest.fixture
def noon():
    with time_machine.travel(utc_now().replace(hour=12)):
        yield


def test_a_period_or_an_outlet_narrows_and_widens_again(noon, me, store):
    store("Harbour Post", [battery("Voltara", 24), battery("Ionique", 1)])
    store("Valley News - Business", [battery("Kestrel", 2)])

    assert titles(me("What was said about solid-state batteries yesterday?")) == {"Voltara"}
    assert titles(me("昨天固态电池有什么消息？")) == {"Voltara"}
    assert titles(me("What did Valley News say about solid-state batteries?")) == {"Kestrel"}
    widened = me("What was said about solid-state batteries last year?")
    assert widened.data["found"]
    assert say("en", "questions.beyond_period") in widened.text()
    widened = me("What did Valley News say about Voltara?")
    assert titles(widened) == {"Voltara"}
    assert say("en", "questions.beyond_outlet") in widened.text()


def test_the_last_90_days_come_first_and_older_articles_stay_reachable(me, store):
    old = Post(
        "Orrin gets a mayor",
        "Pell Anders is the mayor of Orrin.\n\nThe lighthouse keeper is Una Brack.",
        3000,
    )
    store("Harbour Post", [old, Post("Orrin votes again", "Rhea Tolliver is the mayor of Orrin.")])

    assert "Anders" not in me("Who is the mayor of Orrin?").text()
    older = me("Who is the lighthouse keeper of Orrin?")
    assert "Una Brack" in older.text()
    assert say("en", "questions.beyond_recent") in older.text()


def test_figures_that_differ_are_both_shown_with_outlet_and_date(me, store):
    title, rest = (
        "Ferry sinks off Cape Orrin in a storm",
        "The ferry Marigold sank off Cape Orrin in a storm.",
    )
    store("Harbour Post", [Post(title, f"{rest}\n\nAt least 12 people died in the ferry sinking.", 6)])
    store(
        "Valley News",
        [
            Post(
                f"{title}, toll rises",
                f"{rest} Divers searched all night.\n\nOfficials now say 19 people died.",
            )
        ],
    )

    message = me("How many people died when the ferry sank?")
    lines = message.text().splitlines()
    assert any("12 people" in line and "Harbour Post, " in line for line in lines)
    assert any("19 people" in line and "Valley News, " in line for line in lines)
    assert say("en", "questions.reports_differ") in message.text()


def test_chinese_figures_that_differ_are_both_shown(me, store):
    title, rest = "望潮县一艘渡轮在风暴中沉没", "周一夜间，一艘渡轮在望潮县附近海域的风暴中沉没。"
    store("青岚日报", [Post(title, f"{rest}\n\n事故造成12人死亡。", 6)])
    store(
        "云汀观察",
        [Post(f"{title}，搜救继续", f"{rest}潜水员彻夜搜寻。\n\n遇难人数上升，目前已有19人死亡。")],
    )

    text = me("渡轮沉没造成多少人死亡？").text()
    assert "12人" in text and "19人" in text
    assert say("en", "questions.reports_differ") in text


def test_a_term_is_defined_from_another_article(me, store):
    news = Post("Chip maker sells out", "Orrin Semiconductor has sold all of next year's HBM to two buyers.")
    guide = Post(
        "A guide to memory", f"{FILLER}\n\nHBM is a kind of memory that is stacked beside a processor."
    )
    store("Harbour Post", [news, guide])

    assert "stacked beside" in me("what does this mean?", quote=news.text).data["text"]
    assert "stacked beside" in me("HBM是什么意思？").data["text"]


def test_what_initials_stand_for_comes_first(me, store):
    text = 'VAT is the usual term in Orrin.\n\nShops there add a "value added tax," or VAT.'
    store("Harbour Post", [Post("Shopping in Orrin", text)])
    assert "value added tax" in me("What does VAT mean?").data["text"]


def test_an_overview_leads_with_headlines_in_the_language_asked(me, store):
    places = ["青岚", "云汀", "望潮", "白苇"]
    store(
        "青岚日报", [Post(f"英伟达在{p}建厂", f"英伟达周二宣布，英伟达将在{p}建设一座工厂。") for p in places]
    )
    passing = Post("Notes from the autumn fair", f"{FILLER}\n\nOne stall sold an old Nvidia card.")
    store(
        "Harbour Post",
        [passing, Post("Nvidia names a finance chief", f"Una Brack joins Nvidia.\n\n{FILLER}")],
    )
    titles = [citation["title"] for citation in me("any news on Nvidia?").data["citations"]]
    assert titles[0] == "Nvidia names a finance chief"
    assert titles[1].startswith("英伟达")
    assert passing.title not in titles


def test_a_chinese_question_finds_the_tenth_paragraph_of_an_english_article(me, store):
    fact = "Nvidia will build a factory in Portugal."
    store("Harbour Post", [Post("Notes from the autumn fair", f"{FILLER}\n\n{fact}"), battery("Voltara", 1)])
    assert me("英偉達將在哪裡建工廠？").data["citations"][0]["quote"] == fact


def test_a_link_is_read_and_can_be_asked_about(me, web):
    text = f"The Orrin lighthouse was restored by volunteers.\n\n{FILLER}\n\nThe new lamp cost 9,000 crowns."
    page = Post("Lighthouse shines again", text)
    web.feed("Elsewhere", [page])

    assert "restored by volunteers" in me(page.url).text()
    assert "9,000" in me("How much did the lamp cost?", reply_to=me.last_id).text()
    assert "9,000" in me(f"how much did the lamp cost? ({page.url})").text()


def test_it_says_when_only_an_excerpt_could_be_read(me, store, web):
    post = Post(
        "Lighthouse shines again",
        f"The Orrin lighthouse was restored by volunteers.\n\n{FILLER}",
        teaser=True,
    )
    url = web.feed("Harbour Post", [post])
    web.put(post.url.removeprefix(web.base), "Gone", status=404)
    me(f"/add {url}")

    assert me("Who restored the Orrin lighthouse?").text().endswith(say("en", "questions.cites_excerpt"))
    assert (
        say("en", "questions.only_excerpt") in me("What does it cost to visit?", reply_to=me.last_id).text()
    )


def test_a_reranker_that_cannot_be_had_is_reported_and_answers_go_on(daybrief, web, monkeypatch, tmp_path):
    monkeypatch.setenv("DAYBRIEF_RERANKER_MODEL", str(tmp_path / "absent"))
    daybrief("add", web.feed("Harbour Post", [Post("Orrin votes", "Rhea Tolliver is the mayor of Orrin.")]))
    daybrief("fetch")

    assert "without the reranking model" in daybrief("index")
    assert "Tolliver" in daybrief.json("ask", "Who is the mayor of Orrin?")["text"]
    assert "2000" in daybrief.refusal("ask", "why " * 600)
    assert daybrief.refusal("ask")


def test_an_age_is_not_any_span_of_years(me, store):
    text = (
        "The worms were studied for three years, and the genomes of the worms were read.\n\n"
        "The animals proved to be 46,000 years old."
    )
    store("Harbour Post", [Post("Frozen worms wake up", text)])
    me("/brief")
    assert "46,000" in me("how old were the worms?", reply_to=me.last_id).data["citations"][0]["quote"]
