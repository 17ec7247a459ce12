import pytest

from tests.stand_ins.newsdesk import Newsdesk


@pytest.fixture
def desk(room):
    return Newsdesk(room)
