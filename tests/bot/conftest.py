from datetime import UTC, datetime

import pytest
import time_machine


@pytest.fixture
def clock():
    """Starts on a Monday at 06:00 UTC and runs on. Ask for it before anything that reads the time."""
    with time_machine.travel(datetime(2027, 3, 1, 6, tzinfo=UTC)) as traveller:
        yield traveller
