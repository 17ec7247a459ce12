import pytest

from config.errors import DaybriefError
from storage.queries.reader import stories
from tests.support.reports import BAKERY, EAST_QUAKE, FERRY, NORTH_QUAKE, file

OUTLETS = [f"Outlet {n}" for n in range(6)]


def test_a_split_holds_and_later_reports_take_the_side_they_resemble(seeder, app):
    ours, theirs = seeder.chat(*OUTLETS), seeder.chat(*OUTLETS)
    first, second = file(seeder, FERRY[:2])
    seeder.fold()
    made = app.corrections.split(ours, [second])
    like_first, like_second = file(
        seeder, [(title, f"{text} {BAKERY[1][:200]}") for title, text in FERRY[:2]], 2
    )
    seeder.fold()
    assert seeder.groups(ours) == [[first, like_first], [second, like_second]]
    assert seeder.groups(theirs) == [[first, second, like_first, like_second]]
    ids = seeder.stories(ours)
    assert (ids[first], ids[second]) == (seeder.stories()[first], made.story_id)
    assert app.similarity.split_pairs(ours, list(ids.values())) == {(ids[second], ids[first])}
    assert app.similarity.near_pairs(ours, [ids[first], ids[second]]) == []


def test_a_split_takes_reprints_along(seeder, app):
    chat = seeder.chat(*OUTLETS)
    first, second, reprint = file(seeder, [FERRY[0], FERRY[1], FERRY[1]])
    seeder.fold()
    app.corrections.split(chat, [second])
    assert seeder.groups(chat) == [[first], [second, reprint]]


def test_a_merge_holds_and_takes_in_later_reports_of_both(seeder, app):
    ours, theirs = seeder.chat(*OUTLETS), seeder.chat(*OUTLETS)
    ferry, quake = file(seeder, [FERRY[0], NORTH_QUAKE[0]])
    seeder.fold()
    ids = seeder.stories()
    made = app.corrections.merge(ours, ids[quake], ids[ferry])
    more_ferry, more_quake, bakery = file(seeder, [FERRY[1], NORTH_QUAKE[1], BAKERY], 2)
    seeder.fold()
    assert seeder.groups(ours) == [[ferry, quake, more_ferry, more_quake], [bakery]]
    assert seeder.groups(theirs) == [[ferry, more_ferry], [quake, more_quake], [bakery]]
    with app.db.read() as session:
        assert {stories.current_id(session, ours, old) for old in ids.values()} == {made.story_id}
        assert len(stories.articles(session, ours, made.story_id)) == 4


def test_corrections_build_on_each_other_and_each_can_be_undone(seeder, app):
    chat = seeder.chat(*OUTLETS)
    ferry, (quake,) = file(seeder, FERRY), file(seeder, EAST_QUAKE[:1])
    seeder.fold()
    before = seeder.stories(chat)
    taken = app.corrections.split(chat, ferry[2:])
    joined = app.corrections.merge(chat, taken.story_id, before[quake])
    assert seeder.groups(chat) == [ferry[:2], [ferry[2], quake]]
    assert app.corrections.undo(chat).id == joined.id
    assert seeder.groups(chat) == [ferry[:2], ferry[2:], [quake]]
    app.corrections.undo(chat, taken.id)
    assert seeder.stories(chat) == before
    with app.db.read() as session:
        assert stories.current_id(session, chat, taken.story_id) == before[ferry[0]]


def test_what_cannot_be_corrected_is_refused(seeder, app):
    ours, theirs = seeder.chat("Outlet 0", "Outlet 1"), seeder.chat("Private")
    ferry, hidden = file(seeder, FERRY[:2]), seeder.file("Private", *BAKERY)
    seeder.fold()
    ids = seeder.stories()
    refused = [
        (lambda: app.corrections.split(ours, ferry), "nothing_to_split"),
        (lambda: app.corrections.split(ours, []), "nothing_to_split"),
        (lambda: app.corrections.split(theirs, ferry[:1]), "nothing_to_split"),
        (lambda: app.corrections.merge(ours, ids[ferry[0]], ids[ferry[1]]), "same_story"),
        (lambda: app.corrections.merge(ours, ids[ferry[0]], ids[hidden]), "no_such_story"),
        (
            lambda: app.corrections.undo(theirs, app.corrections.split(ours, ferry[:1]).id),
            "no_such_correction",
        ),
    ]
    for attempt, key in refused:
        with pytest.raises(DaybriefError) as refusal:
            attempt()
        assert refusal.value.key == f"stories.{key}"
