"""What questions need and a briefing does not, made when there is time."""

from collections.abc import Callable

from pipeline.newsroom import Newsroom, Progress
from pipeline.text import glossary


def index_idle(room: Newsroom, progress: Progress, stop: Callable[[], bool]) -> None:
    glossary.prepare()
