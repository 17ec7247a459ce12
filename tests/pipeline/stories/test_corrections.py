import pytest

from config.errors import DaybriefError
from pipeline.stories.borderline import near_pairs, split_pairs
from pipeline.stories.corrections import merge, split, undo
from storage import stories
from tests.pipeline.stories.reports import BAKERY, EAST_QUAKE, FERRY, NORTH_QUAKE, file

OUTLETS = [f"Outlet {n}" for n in range(6)]


def test_a_split_holds_and_later_reports_take_the_side_they_resemble(desk, room):
    ours, theirs = desk.chat(*OUTLETS), desk.chat(*OUTLETS)
    first, second = file(desk, FERRY[:2])
    desk.fold()
    made = split(room, ours, [second])
    like_first, like_second = file(
        desk, [(title, f"{text} {BAKERY[1][:200]}") for title, text in FERRY[:2]], 2
    )
    desk.fold()
    assert desk.groups(ours) == [[first, like_first], [second, like_second]]
    assert desk.groups(theirs) == [[first, second, like_first, like_second]]
    ids = desk.stories(ours)
    assert (ids[first], ids[second]) == (desk.stories()[first], made.story_id)
    assert split_pairs(room, ours, list(ids.values())) == {(ids[second], ids[first])}
    assert near_pairs(room, ours, [ids[first], ids[second]]) == []


def test_a_split_takes_reprints_along(desk, room):
    chat = desk.chat(*OUTLETS)
    first, second, reprint = file(desk, [FERRY[0], FERRY[1], FERRY[1]])
    desk.fold()
    split(room, chat, [second])
    assert desk.groups(chat) == [[first], [second, reprint]]


def test_a_merge_holds_and_takes_in_later_reports_of_both(desk, room):
    ours, theirs = desk.chat(*OUTLETS), desk.chat(*OUTLETS)
    ferry, quake = file(desk, [FERRY[0], NORTH_QUAKE[0]])
    desk.fold()
    ids = desk.stories()
    made = merge(room, ours, ids[quake], ids[ferry])
    more_ferry, more_quake, bakery = file(desk, [FERRY[1], NORTH_QUAKE[1], BAKERY], 2)
    desk.fold()
    assert desk.groups(ours) == [[ferry, quake, more_ferry, more_quake], [bakery]]
    assert desk.groups(theirs) == [[ferry, more_ferry], [quake, more_quake], [bakery]]
    with room.db.read() as session:
        assert {stories.current_id(session, ours, old) for old in ids.values()} == {made.story_id}
        assert len(stories.articles(session, ours, made.story_id)) == 4


def test_corrections_build_on_each_other_and_each_can_be_undone(desk, room):
    chat = desk.chat(*OUTLETS)
    ferry, (quake,) = file(desk, FERRY), file(desk, EAST_QUAKE[:1])
    desk.fold()
    before = desk.stories(chat)
    taken = split(room, chat, ferry[2:])
    joined = merge(room, chat, taken.story_id, before[quake])
    assert desk.groups(chat) == [ferry[:2], [ferry[2], quake]]
    assert undo(room, chat).id == joined.id
    assert desk.groups(chat) == [ferry[:2], ferry[2:], [quake]]
    undo(room, chat, taken.id)
    assert desk.stories(chat) == before
    with room.db.read() as session:
        assert stories.current_id(session, chat, taken.story_id) == before[ferry[0]]


def test_what_cannot_be_corrected_is_refused(desk, room):
    ours, theirs = desk.chat("Outlet 0", "Outlet 1"), desk.chat("Private")
    ferry, hidden = file(desk, FERRY[:2]), desk.file("Private", *BAKERY)
    desk.fold()
    ids = desk.stories()
    refused = [
        (lambda: split(room, ours, ferry), "nothing_to_split"),
        (lambda: split(room, ours, []), "nothing_to_split"),
        (lambda: split(room, theirs, ferry[:1]), "nothing_to_split"),
        (lambda: merge(room, ours, ids[ferry[0]], ids[ferry[1]]), "same_story"),
        (lambda: merge(room, ours, ids[ferry[0]], ids[hidden]), "no_such_story"),
        (lambda: undo(room, theirs, split(room, ours, ferry[:1]).id), "no_such_correction"),
    ]
    for attempt, key in refused:
        with pytest.raises(DaybriefError) as refusal:
            attempt()
        assert refusal.value.key == f"stories.{key}"
