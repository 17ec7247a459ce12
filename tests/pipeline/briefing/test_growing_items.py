"""What a status page or a live report gains after it was sent is an update."""

import pytest

from pipeline.briefing.summary.source_text import SourceText
from pipeline.briefing.updates.revisions import additions
from tests.support.reader import FERRY
from tests.support.stand_ins.sites import Post

FIRST = "Card payments through Tillpoint are being declined in some shops. We are looking into it."
LATER = "Payments go through again after a faulty router was replaced."


def added(old, new):
    return [excerpt.text for excerpt in additions(old, SourceText(1, "Payments are declined", new))]


@pytest.mark.parametrize(
    ("old", "new", "news"),
    [
        (
            f"Mar 3, 08:15 UTC\n\n{FIRST}",
            f"Mar 3, 11:40 UTC\n\n{LATER}\n\nMar 3, 08:15 UTC\n\n{FIRST}",
            LATER,
        ),
        (f"8:15 AM\n\n{FIRST}", f"8:15 AM\n\n{FIRST}\n\n11:40 AM\n\n{LATER}", LATER),
        (f"8:15 AM\n\n{FIRST}", f"11:40 AM\n\n{LATER}", LATER),
        (FIRST, f"{LATER}\n\n{FIRST}", LATER),
        (FIRST, f"{FIRST} {LATER}", LATER),
        (FERRY.text, f"{FERRY.text}\n\nUpdate: {LATER}", LATER),
        (
            "09:10\n\n部分门店无法刷卡付款。",
            "11:40\n\n更换路由器后，付款已恢复。\n\n09:10\n\n部分门店无法刷卡付款。",
            "更换路由器后，付款已恢复。",
        ),
    ],
)
def test_an_added_entry_is_found(old, new, news):
    assert added(old, new) == [news]


@pytest.mark.parametrize(
    "new",
    [
        FERRY.text.replace("\n\n", "\n\nThe harbour was built a century ago.\n\n", 1),
        f"{FERRY.text}\n\nThe harbour is old.",
        f"Updated 11:40 UTC\n\n{FERRY.text}",
        f"{FERRY.text}\n\nUpdate: a typo was mended.",
        f"Sponsored by Pillowby, whose mattresses ship free.\n\n{FERRY.text}",
        FERRY.text.replace(" the ", " that "),
    ],
)
def test_an_edit_is_no_entry(new):
    assert added(FERRY.text, new) == []


def test_each_addition_is_sent_once(daybrief, web):
    post = Post("Tillpoint card payments are declined", f"Mar 3, 08:15 UTC\n\n{FIRST}")
    daybrief("add", web.feed("Status", [post]))

    def summaries():
        web.feed("Status", [post])
        daybrief("fetch")
        return [story["summary"] for story in daybrief.json("brief")["stories"]]

    assert len(summaries()) == 1
    for time, news in (("11:40", LATER), ("15:05", "Refunds for double charges will arrive by Friday.")):
        post.text = f"Mar 3, {time} UTC\n\n{news}\n\n{post.text}"
        assert summaries() == [news]
        assert summaries() == []
