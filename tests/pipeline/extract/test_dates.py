from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
import time_machine
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.extract.dates import parse_date

TEN = datetime(2026, 6, 8, 10, tzinfo=UTC)


@pytest.fixture(autouse=True)
def _a_day_later():
    with time_machine.travel(TEN + timedelta(days=1), tick=False):
        yield


@pytest.mark.parametrize(
    "text",
    [
        "Mon, 08 Jun 2026 10:00:00 GMT",
        "Mon, 08 Jun 2026 10:00:00",
        "Mon, 08 Jun 2026 18:00:00 GMT+8",
        "Mon, 8 Jun 26 06:00 EDT",
        "Mon, 08 Jun 2026 04:00:00 CST",
        "Mon Jun 08 2026 18:00:00 GMT+0800 (China Standard Time)",
        "Mon Jun 8 10:00:00 UTC 2026",
        "Mon Jun 08 18:00:00 +0800 2026",
        "June 8th, 2026 at 3:30 PM +05:30",
        "Monday, June 8, 2026 - 10:00",
        "2026-06-08T10:00:00.000Z",
        "2026-06-08T05:00:00-05:00",
        "2026-06-08 18:00:00 +0800 CST",
        "2026/6/8 10:00",
        "June 8, 2026, 6am ET",
        "8 Jun 2026 6 p.m. +0800",
        "2026年6月8日 下午6点",
        "2026年6月8日 18点半 +08:30",
        "2026年6月8日 18:00",
        "２０２６年６月８日 下午６：００",
        "2026年06月08日 星期一 18时00分",
        "周一, 08 6月 2026 18:00:00 +0800",
        "08.06.2026 12:00 MESZ",
        "lun, 08 juin 2026 12:00:00 +0200",
        "8 de junio de 2026 10:00",
        "20260608T100000Z",
        "1780912800",
        "1780912800000",
        "1 day ago",
        "Mon, 06/08/2026 - 10:00",
        "Mon, 08 Jun 2026 06:00:00 ET",
        "2026-06-08 18:00 Asia/Shanghai",
        "10:00 2026-06-08",
        "2026년 6월 8일 19:00 KST",
    ],
)
def test_ways_to_write_one_moment(text):
    assert parse_date(text) == TEN


@pytest.mark.parametrize("text", ["Mon, 08 Jun 2026 18:00:00 CST", "2026-06-08 18:00", "昨天 18:00"])
def test_a_chinese_source_keeps_beijing_time(text):
    assert parse_date(text, chinese=True) == TEN


def test_cst_is_beijing_when_chicago_has_not_got_there_yet():
    assert parse_date("Tue, 09 Jun 2026 17:00:00 CST") == datetime(2026, 6, 9, 9, tzinfo=UTC)


@pytest.mark.parametrize("text", ["2020/1/10", "10 January 2020", "Jan. 10, 2020", "20200110"])
def test_a_day_alone(text):
    assert parse_date(text) == datetime(2020, 1, 10, tzinfo=UTC)


def test_day_and_month_in_either_order_where_only_one_fits():
    assert parse_date("13/01/2026") == parse_date("01/13/2026") == datetime(2026, 1, 13, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "soon",
        "01/02/2026",
        "18:00 08-06-2026",
        "2026-06-08 18:00 Asia/Nowhere",
        "2026-02-30",
        "0000-00-00 00:00:00",
        "0001-01-01T00:00:00Z",
        "1970-01-01",
        "0",
    ],
)
def test_a_bad_or_ambiguous_date_is_no_date(text):
    assert parse_date(text) is None


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.integers(400_000_000, 4_000_000_000), st.integers(-48, 56))
def test_standard_forms_read_back_exactly(seconds, quarters):
    moment = datetime.fromtimestamp(seconds, timezone(timedelta(minutes=15 * quarters)))
    assert parse_date(moment.isoformat()) == parse_date(format_datetime(moment), chinese=True) == moment
