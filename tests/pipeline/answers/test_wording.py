"""What a question's own words say of its period, outlet and purpose, and of figures that differ."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from bot.commands.questions.subjects import link_in
from pipeline.answers.disagreement import disagree
from pipeline.answers.scope import read_scope

NOW = datetime(2027, 3, 10, 9, tzinfo=ZoneInfo("Asia/Shanghai"))  # A Wednesday.
OUTLETS = {1: "BBC News - World", 2: "USA Today", 3: "Apple", 4: "青岚日报", 5: "The Harbour Herald"}


@pytest.mark.parametrize(
    ("text", "since", "until"),
    [
        ("Yesterday, who won?", "2027-03-09", "2027-03-10"),
        ("前天谁赢了", "2027-03-08", "2027-03-09"),
        ("上週的芯片新聞", "2027-03-01", "2027-03-08"),
        ("chips last month", "2027-02-01", "2027-03-01"),
        ("去年的台风", "2026-01-01", "2027-01-01"),
        ("chips in the past three days", "2027-03-07", None),
        ("最近两周的芯片", "2027-02-24", None),
        ("chips two days ago", "2027-03-07", "2027-03-09"),
        ("chips since Monday", "2027-03-08", None),
        ("chips in December", "2026-12-01", "2027-01-01"),
        ("3月5日的芯片", "2027-03-05", "2027-03-06"),
        ("上周五的芯片", "2027-03-05", "2027-03-06"),
        ("本周一的芯片", "2027-03-08", "2027-03-09"),
        ("上上周的芯片", "2027-02-22", "2027-03-01"),
        ("三天内的芯片", "2027-03-07", None),
        ("前几天的芯片", "2027-03-06", None),
        ("最近半个月的芯片", "2027-02-23", None),
        ("CHIPS LAST WEEK", "2027-03-01", "2027-03-08"),
        ("the 2024 election", None, None),
        ("2024年3月的选举", None, None),
        ("Who owns USA Today?", None, None),
        ("目前天然气价格", None, None),
        ("谁登上月球", None, None),
    ],
)
def test_periods(text, since, until):
    scope = read_scope(text, NOW, OUTLETS, dates=True)
    assert [moment and f"{moment:%F}" for moment in (scope.since, scope.until)] == [since, until]


@pytest.mark.parametrize("period", ["last Friday", "earlier this week", "a few days ago", "上个星期三"])
def test_no_word_of_a_period_is_left_to_search_for(period):
    assert read_scope(f"chips {period}", NOW, OUTLETS, dates=True).rest == "chips"


@pytest.mark.parametrize(
    ("text", "feed_ids"),
    [
        ("What did the BBC say about chips?", (1,)),
        ("According to USA Today, who won?", (2,)),
        ("青岚日报怎么报道台风的？", (4,)),
        ("What did the Herald say about chips?", (5,)),
        ("What does Apple charge for the phone?", ()),
        ("Who founded the BBC?", ()),
    ],
)
def test_an_outlet_narrows_only_as_a_source(text, feed_ids):
    assert read_scope(text, NOW, OUTLETS, dates=False).feed_ids == feed_ids


@pytest.mark.parametrize(
    ("text", "link"),
    [
        ("who won? (https://a.example/b).", "https://a.example/b"),
        ("www.a.example/b who won?", "www.a.example/b"),
        ("a.example/story", "a.example/story"),
        ("这篇a.example/2027/03/story，说了什么", "a.example/2027/03/story"),
        ("Is Amazon.com/AWS down?", ""),
        ("what is new in socket.io/ws?", ""),
        ("a.example", ""),
    ],
)
def test_links(text, link):
    assert link_in(text)[0] == link


@pytest.mark.parametrize(
    ("one", "other", "differ"),
    [
        ("The bridge cost $412 million.", "Officials say it cost $450 million.", True),
        ("事故造成12人死亡。", "目前事故已造成19人死亡。", True),
        ("The bridge cost $1.2 billion.", "It cost $1,200 million.", False),
        ("12 people died and 40 were hurt.", "The storm left 40 hurt.", False),
        ("The bridge cost 412 million crowns.", "The bridge came in 27 million crowns over budget.", False),
        ("车程由80分钟缩短到35分钟。", "鼓楼站上午曾限流20分钟。", False),
        ("12 people died and 40 were hurt.", "19 people died and 40 were hurt.", True),
        ("In 2022 exports grew 65%.", "In 2021 exports grew 20%.", False),
        ("Output grew 9.6%, and prices grew 3%.", "Output grew 9.6%, and wages grew 6%.", False),
        ("Shares rose 2% in 2025.", "The toll is $4.", False),
    ],
)
def test_figures_that_differ(one, other, differ):
    assert disagree(one, other) == differ
