from datetime import date

import pytest

from bot.commands.chats.pause import read_end

WEDNESDAY = date(2027, 3, 3)


@pytest.mark.parametrize(
    ("typed", "end"),
    [
        ("until monday", "03-08"),
        ("til wed", "03-10"),
        ("until march 20", "03-20"),
        ("until the 15th", "03-15"),
        ("until 2027-04-01", "04-01"),
        ("for two weeks", "03-17"),
        ("a few days", "03-06"),
        ("until tomorrow", "03-04"),
        ("skip tomorrow", "03-05"),
        ("暂停到下周五", "03-12"),
        ("停三天", "03-06"),
        ("休假到15号", "03-15"),
        ("歇半个月", "03-18"),
        ("这周别发", "03-08"),
    ],
)
def test_the_end_of_a_pause(typed, end):
    assert read_end(typed, WEDNESDAY) == date.fromisoformat(f"2027-{end}")


@pytest.mark.parametrize("typed", ["", "off", "for now", "until 2020-01-01", "until 2027-13-45", "0 days"])
def test_a_pause_may_have_no_end(typed):
    assert read_end(typed, WEDNESDAY) is None
