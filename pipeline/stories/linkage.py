"""Average linkage proposes merges, best first, and a small fitted model accepts or refuses each."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from pipeline.stories.encoder import Vectors

# Outside this range of average likeness the answer is plain, and the model is not asked.
NEVER, ALWAYS = 0.1, 0.55
_TWIN = 0.8  # Reports this alike are nearly copies, and say nothing of how close true neighbours come.
# Under this likeness to the earlier reports, about one report in four is in the wrong story.
_SURE_AT, _SURE_SLOPE = 0.27, 25


class Signs(NamedTuple):
    """Logarithms, all but the first. Counts of reports are left out: they would teach a usual story size."""

    bias: float
    mean: float  # Likeness between the two groups.
    best: float  # Of their closest two reports.
    centres: float  # Of the groups' centres.
    nearest: float  # How close their reports come to any other at all, which is high on a crowded topic.
    imbalance: float  # A report that joins a story is likelier than two stories that are one.


# Printed by tests/benchmarks/fit_stories.py.
WEIGHTS = Signs(bias=4.98, mean=5.32, best=4.17, centres=-1.59, nearest=-4.55, imbalance=1.59)


@dataclass(frozen=True)
class Merge:
    left: list[int]
    right: list[int]
    signs: Signs

    def is_accepted(self, weights: Signs) -> bool:
        score = sum(weight * sign for weight, sign in zip(weights, self.signs, strict=True))
        return score > 0 or self.signs.mean >= math.log(ALWAYS)


def cluster(likeness: Vectors) -> list[list[int]]:
    """Groups of rows, each in order."""
    return joined(len(likeness), (merge for merge in proposals(likeness) if merge.is_accepted(WEIGHTS)))


def joined(count: int, merges: Iterable[Merge]) -> list[list[int]]:
    """A merge that builds on a refused one does not take place."""
    groups = {row: [row] for row in range(count)}
    for merge in merges:
        if all(len(groups.get(side[0], ())) == len(side) for side in (merge.left, merge.right)):
            groups[merge.left[0]] += groups.pop(merge.right[0])
    return [sorted(group) for group in groups.values()]


def proposals(likeness: Vectors) -> Iterator[Merge]:
    if (count := len(likeness)) < 2:
        return
    nearest = np.where(likeness < _TWIN, likeness, 0).max(axis=1).clip(NEVER)
    members = [[row] for row in range(count)]
    within = [1.0] * count  # The sum of the likeness inside each group.
    for step in linkage(np.maximum(squareform(1 - likeness, checks=False), 0), "average").tolist():
        first, second, mean = int(step[0]), int(step[1]), 1 - step[2]
        if mean < NEVER:
            return
        left, right = members[first], members[second]
        between = mean * len(left) * len(right)
        members.append(left + right)
        within.append(within[first] + within[second] + 2 * between)
        measures = (
            mean,
            likeness[np.ix_(left, right)].max(),
            between / math.sqrt(within[first] * within[second]),
            (nearest[left].mean() + nearest[right].mean()) / 2,
            max(len(left) / len(right), len(right) / len(left)),
        )
        yield Merge(left, right, Signs(1.0, *map(math.log, measures)))


def confidences(likeness: Vectors, group: Sequence[int]) -> list[float]:
    """For each row of a group, how sure it is to belong with those before it."""
    means = [float(likeness[row, group[:place]].mean()) for place, row in enumerate(group) if place]
    return [1.0, *(round(1 / (1 + math.exp(_SURE_SLOPE * (_SURE_AT - mean))), 2) for mean in means)]
