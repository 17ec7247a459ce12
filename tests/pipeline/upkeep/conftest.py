from datetime import UTC, datetime

import pytest
import time_machine

from tests.support.stand_ins.sites import Post


@pytest.fixture(autouse=True)
def no_reranker(home, monkeypatch):
    monkeypatch.setenv("DAYBRIEF_RERANKER_MODEL", "off")


@pytest.fixture
def clock():
    with time_machine.travel(datetime.now(UTC)) as traveller:
        yield traveller


@pytest.fixture
def ferry():
    return Post(
        "Skerrow ferry resumes after a month of repairs",
        "The Skerrow ferry sailed again on Monday after a month of repairs to its propeller. "
        "The harbour board said that the work had cost 2 million crowns.\n\n"
        "Islanders had been relying on a fishing boat for their post and their groceries.",
    )


@pytest.fixture
def comet():
    return Post(
        "Astronomers find a comet with two tails",
        "Astronomers at the Varnok observatory have found a comet that trails both dust and sodium. "
        "It will pass the sun in October, and should be visible through binoculars.\n\n"
        "Only three comets of the kind have been recorded since telescopes were first used.",
    )


@pytest.fixture
def follow(daybrief):
    def add_and_fetch(*urls):
        daybrief("add", *urls)
        daybrief("fetch")

    return add_and_fetch
