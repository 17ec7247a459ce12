import json
import re
import zipfile
from datetime import datetime
from importlib.metadata import version

import pytest

from config.samples import QUESTIONS
from tests.pipeline.upkeep.store_home import HOMES

pytestmark = pytest.mark.embedded


def test_this_release_has_a_stored_home_that_names_no_folder():
    with zipfile.ZipFile(HOMES / f"{version('daybrief')}.zip") as archive:
        everything = b"".join(map(archive.read, archive.namelist()))
    assert re.findall(rb"/(?:home|root|tmp|usr|var|Users)/\w+|site-packages", everything) == []


@pytest.mark.parametrize("stored", sorted(HOMES.glob("*.zip")), ids=lambda path: path.stem)
def test_the_home_of_every_release_opens_and_goes_on(stored, home, daybrief, follow, clock, web, comet):
    with zipfile.ZipFile(stored) as archive:
        archive.extractall(home)
    expected = json.loads((home / "expected.json").read_text(encoding="utf-8"))
    clock.move_to(datetime.fromisoformat(expected["made_at"]))
    clock.shift(3600)

    assert [feed["url"] for feed in daybrief.json("feeds")] == expected["feeds"]
    assert {a["url"]: [a["title"], a["text"]] for a in daybrief.json("articles")} == expected["articles"]
    assert "zeppelins" in daybrief("mute") and "bridge" in daybrief("follow")
    titles = [expected["articles"][url][0] for url in expected["sent"][0]]
    for shown in (daybrief("story", "1"), daybrief("save")):
        assert any(title in shown for title in titles)
    merged = {*expected["sent"][2], *expected["sent"][3]}
    assert any(merged <= set(story["articles"]) for story in daybrief.json("stories"))

    follow(web.feed("Sky", [comet]))
    daybrief("index")
    assert daybrief.json("ask", QUESTIONS["en"])["found"]
    briefed = {
        url for story in daybrief.json("brief", "--limit", "50")["stories"] for url in story["articles"]
    }
    assert comet.url in briefed
    assert briefed.isdisjoint(url for urls in expected["sent"] for url in urls)
