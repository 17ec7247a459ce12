"""Lays a chat's corrections, oldest first, over the shared stories."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from storage.tables.stories import Correction

# Given some articles and the two sides of a split, it returns those that belong with the first side.
TakeSides = Callable[[Sequence[int], Sequence[int], Sequence[int]], Collection[int]]


def replay(
    shared: Mapping[int, int], corrections: Iterable[Correction], take_sides: TakeSides
) -> dict[int, int]:
    """The story of each article that was named or moved. `shared` has the stories of all that were named."""
    view = dict(shared)
    named: set[int] = set()
    for correction in corrections:
        moved, stayed = ([a for a in side if a in view] for side in (correction.moved, correction.stayed))
        if correction.kind == "merge" and moved and stayed:
            # A stray article that clustering has since put elsewhere does not bring its new story along.
            source, target = _usual_story(view, moved), _usual_story(view, stayed)
            followers = [article for article, story in view.items() if story == source]
            view |= dict.fromkeys([*moved, *stayed, *followers], target)
        elif correction.kind == "split" and moved:
            source = _usual_story(view, moved)
            undecided = [a for a, story in view.items() if story == source and a not in {*moved, *stayed}]
            rivals = [article for article in stayed if view[article] == source]
            followers = list(take_sides(undecided, moved, rivals)) if rivals and undecided else undecided
            view |= dict.fromkeys([*moved, *followers], correction.story_id)
        named.update(moved, stayed)
    return {article: story for article, story in view.items() if article in named or story != shared[article]}


def _usual_story(view: Mapping[int, int], articles: Sequence[int]) -> int:
    return Counter(view[article] for article in articles).most_common(1)[0][0]
