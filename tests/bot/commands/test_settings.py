from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.commands.chats.typed_values import read_times, read_weekdays
from bot.commands.chats.zones import read_zone
from bot.commands.schedule import next_briefing
from config.errors import DaybriefError
from storage.tables.chats import Chat


@pytest.mark.parametrize(
    ("typed", "times"),
    [
        ("7am", ["07:00"]),
        ("7 A.M.", ["07:00"]),
        ("07:30", ["07:30"]),
        ("7.30pm", ["19:30"]),
        ("0730", ["07:30"]),
        ("12am", ["00:00"]),
        ("12pm", ["12:00"]),
        ("noon", ["12:00"]),
        ("8 in the morning and 3 in the afternoon", ["08:00", "15:00"]),
        ("7点半", ["07:30"]),
        ("早上七点一刻", ["07:15"]),
        ("晚上八点二十分", ["20:20"]),
        ("晚上12点", ["00:00"]),
        ("中午1点", ["13:00"]),
        ("０７：３０，１８：００。", ["07:30", "18:00"]),
        ("7am and 6pm", ["07:00", "18:00"]),
        ("每天早上8点和下午6点半", ["08:00", "18:30"]),
        ("10pm-7am", ["22:00", "07:00"]),
        ("8点 18点", ["08:00", "18:00"]),
    ],
)
def test_times_are_read_as_people_type_them(typed, times):
    assert read_times(typed) == times


@pytest.mark.parametrize("typed", ["", "soon", "25:00", "7:61", "13am", "7 bananas", "123456", "+8"])
def test_what_is_not_a_time_is_refused(typed):
    with pytest.raises(DaybriefError, match="cannot read"):
        read_times(typed)


@pytest.mark.parametrize(
    ("typed", "days"),
    [
        ("weekdays", [0, 1, 2, 3, 4]),
        ("Mon, Wed and Friday", [0, 2, 4]),
        ("Tues, thurs and Saturdays", [1, 3, 5]),
        ("sun-thu", [0, 1, 2, 3, 6]),
        ("周一到周五", [0, 1, 2, 3, 4]),
        ("周一三五", [0, 2, 4]),
        ("星期天", [6]),
        ("周末", [5, 6]),
        ("每天", [0, 1, 2, 3, 4, 5, 6]),
    ],
)
def test_weekdays_are_read_as_people_type_them(typed, days):
    assert read_weekdays(typed) == days


@pytest.mark.parametrize(
    ("typed", "zone"),
    [
        ("Shanghai", "Asia/Shanghai"),
        ("北京时间", "Asia/Shanghai"),
        ("纽约", "America/New_York"),
        ("new york", "America/New_York"),
        ("europe/berlin", "Europe/Berlin"),
        ("Japan", "Asia/Tokyo"),
        ("PST", "America/Los_Angeles"),
        ("utc+8", "Etc/GMT-8"),
        ("ＧＭＴ－５", "Etc/GMT+5"),
        ("东八区", "Etc/GMT-8"),
        ("UTC+05:30", "Asia/Kolkata"),
    ],
)
def test_zones_are_read_as_people_type_them(typed, zone):
    assert read_zone(typed) == zone


@pytest.mark.parametrize(
    ("typed", "why"), [("CST", "several"), ("Australia", "several"), ("utc+20", "do not know")]
)
def test_an_unclear_zone_gets_a_message(typed, why):
    with pytest.raises(DaybriefError, match=why):
        read_zone(typed)


@given(st.text(max_size=30) | st.text("0123456789:点半十两一 apm-", max_size=12))
def test_any_text_gives_a_value_or_a_message(typed):
    for read in (read_times, read_weekdays, read_zone):
        try:
            assert read(typed)
        except DaybriefError as error:
            assert error.text("zh")


@given(
    st.sampled_from(["America/New_York", "Europe/London", "Australia/Lord_Howe"]),
    st.sampled_from(["01:30", "02:15", "08:00"]),
)
def test_a_year_with_clock_changes_has_one_briefing_a_day(zone, at):
    chat = Chat(platform="", address="", zone=zone, times=[at])
    moment, days = datetime(2027, 1, 1, tzinfo=UTC), []
    for _ in range(365):
        moment = next_briefing(chat, moment)
        days.append(moment.astimezone(ZoneInfo(zone)).date())
    assert days == [days[0] + timedelta(days=n) for n in range(365)]


@pytest.mark.parametrize(
    ("typed", "changed"),
    [
        ("+8", {"zone": "Etc/GMT-8"}),
        ("length to 5", {"length": 5}),
        ("时间改成7点", {"times": ["07:00"]}),
        ("Sunnyvale", {}),
        ("monthly", {}),
    ],
)
def test_only_the_setting_that_was_meant_changes(daybrief, typed, changed):
    before = daybrief.json("settings")
    assert daybrief.attempt("settings", typed).status == (0 if changed else 1)
    assert daybrief.json("settings") | {"next_brief_at": None} == before | changed


def test_a_machine_whose_zone_is_unclear_starts_in_utc(daybrief, monkeypatch):
    monkeypatch.setattr("tzlocal.get_localzone_name", lambda: ZoneInfo("Asia/Beijing").key)
    assert daybrief.json("settings")["zone"] == "UTC"


def test_a_change_names_its_chat_and_a_bad_one_changes_nothing(daybrief):
    assert "Chat 1 (terminal)" in daybrief("settings", "times", "7am,", "6pm")
    daybrief("settings", "Shanghai")
    assert "25:00" in daybrief.refusal("settings", "times", "25:00")
    assert "Name one of" in daybrief.refusal("settings", "7")
    now = daybrief.json("settings")
    assert (now["times"], now["zone"]) == (["07:00", "18:00"], "Asia/Shanghai")
    assert datetime.fromisoformat(now["next_brief_at"]).astimezone(ZoneInfo("Asia/Shanghai")).hour in (7, 18)
