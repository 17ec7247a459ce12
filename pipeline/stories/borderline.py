"""How alike some stories are, judged from their own articles alone."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from pipeline.newsroom import Newsroom
from pipeline.stories.encoder import Vectors
from pipeline.stories.library import Library
from pipeline.stories.likeness import compare
from pipeline.stories.linkage import NEVER
from pipeline.stories.report import Report
from pipeline.stories.window import Window
from storage import clustering, corrections, stories

_ARTICLES_A_STORY = 3
_ARTICLES_A_GROUP = 20


def near_pairs(room: Newsroom, chat_id: int, story_ids: Sequence[int]) -> list[tuple[int, int]]:
    """Stories that were kept apart but may be one event, likeliest first. None that the chat split."""
    with room.db.read() as session:
        groups = [stories.article_ids(session, chat_id, story)[:_ARTICLES_A_STORY] for story in story_ids]
    likeness = likeness_of_groups(room, groups)
    apart = {frozenset(pair) for pair in split_pairs(room, chat_id, story_ids)}
    near = sorted(
        (pair for pair in combinations(range(len(groups)), 2) if likeness[pair] >= NEVER),
        key=lambda pair: -likeness[pair],
    )
    pairs = [(story_ids[a], story_ids[b]) for a, b in near]
    return [pair for pair in pairs if frozenset(pair) not in apart]


def split_pairs(room: Newsroom, chat_id: int, story_ids: Sequence[int]) -> set[tuple[int, int]]:
    """Those among these stories that the chat has said are different events."""
    with room.db.read() as session:
        sides = [
            [stories.holding(session, chat_id, side).intersection(story_ids) for side in (c.moved, c.stayed)]
            for c in corrections.of_chat(session, chat_id)
            if c.kind == "split"
        ]
    return {(a, b) for moved, stayed in sides for a in moved for b in stayed if a != b}


def likeness_of_groups(room: Newsroom, groups: Sequence[Sequence[int]]) -> Vectors:
    """The average likeness between each two groups of articles."""
    groups = [group[:_ARTICLES_A_GROUP] for group in groups]
    with room.db.read() as session:
        reports = [
            Report.of(row) for row in clustering.reports(session, {a for group in groups for a in group})
        ]
    if not reports:
        return np.zeros((len(groups), len(groups)), np.float32)
    library, window = room.part(Library), Window()
    profiles = library.profiles(reports)
    for report, profile in zip(reports, profiles, strict=True):
        window.add(report.id, profile)
    library.read(reports)
    compared = compare(window, reports, profiles, library.meanings(reports), room.settings.story_open_days)
    shares = np.array([[report.id in group for report in reports] for group in groups], np.float32)
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
    between: Vectors = shares @ compared.likeness @ shares.T
    return between
