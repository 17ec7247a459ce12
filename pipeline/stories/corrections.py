"""A chat's splits and merges. They change that chat's view alone, and later reports follow them."""

from collections.abc import Collection, Sequence
from functools import partial

from config.errors import DaybriefError
from pipeline.stories.correction_replay import replay
from pipeline.stories.story_similarity import StorySimilarity
from storage.database import Database
from storage.queries.ingest import clustering
from storage.queries.reader import corrections, stories
from storage.tables.stories import Correction


class Corrections:
    def __init__(self, db: Database, similarity: StorySimilarity) -> None:
        self._db = db
        self._similarity = similarity

    def split(self, chat_id: int, article_ids: Collection[int]) -> Correction:
        """Takes some of a story's articles, with their reprints, out into a new story."""
        with self._db.write() as session:
            found = stories.holding(session, chat_id, article_ids)
            members = stories.articles(session, chat_id, found.pop()) if len(found) == 1 else []
            picked = {
                name for a in members if a.id in article_ids for name in (a.identity, a.original_id or a.id)
            }
            moved = [a.id for a in members if picked & {a.identity, a.original_id or a.id}]
            if len(moved) == len(members):  # Splitting a text from its own reprints must be possible too.
                moved = [article.id for article in members if article.id in article_ids]
            if not 0 < len(moved) < len(members):
                raise DaybriefError("stories.nothing_to_split")
            stayed = [article.id for article in members if article.id not in moved]
            story_id = clustering.new_stories(session, 1)[0]
            session.add(
                made := Correction(
                    chat_id=chat_id, kind="split", moved=moved, stayed=stayed, story_id=story_id
                )
            )
        self._place_around(made)
        return made

    def merge(self, chat_id: int, story_a: int, story_b: int) -> Correction:
        """The older story's id is kept."""
        with self._db.write() as session:
            current = set()
            for story_id in (story_a, story_b):
                if (found := stories.current_id(session, chat_id, story_id)) is None:
                    raise DaybriefError("stories.no_such_story", story=story_id)
                current.add(found)
            if len(current) == 1:
                raise DaybriefError("stories.same_story")
            stayed, moved = ([a.id for a in stories.articles(session, chat_id, s)] for s in sorted(current))
            session.add(
                made := Correction(
                    chat_id=chat_id, kind="merge", moved=moved, stayed=stayed, story_id=min(current)
                )
            )
        self._place_around(made)
        return made

    def undo(self, chat_id: int, correction_id: int | None = None) -> Correction:
        """Takes back one correction, by default the latest."""
        with self._db.write() as session:
            made = [c for c in corrections.of_chat(session, chat_id) if correction_id in (None, c.id)]
            if not made:
                raise DaybriefError("stories.no_such_correction")
            session.delete(undone := made[-1])
            if undone.kind == "split" and (back := clustering.reports(session, undone.moved)):
                clustering.merge_stories(session, undone.story_id, back[0].story_id)
        self._place_around(undone)
        return undone

    def follow(self, story_ids: Collection[int]) -> None:
        """Brings the chats' views up to date after clustering has changed these shared stories."""
        if story_ids:
            with self._db.read() as session:
                chat_ids = corrections.chats_correcting(session, story_ids)
            for chat_id in chat_ids:
                self._place(chat_id, story_ids)

    def _place_around(self, correction: Correction) -> None:
        with self._db.read() as session:
            named = clustering.reports(session, [*correction.moved, *correction.stayed])
        self._place(correction.chat_id, {row.story_id for row in named})

    def _place(self, chat_id: int, story_ids: Collection[int]) -> None:
        """Replays the corrections that touch these shared stories, or touch one that does."""
        # Placements are worked out between a read and a write, so two runs could each undo the other's.
        with self._db.alone("placements"):
            with self._db.read() as session:
                made = corrections.of_chat(session, chat_id)
                named = clustering.reports(
                    session, {article for c in made for article in (*c.moved, *c.stayed)}
                )
                story_of = {row.id: row.story_id for row in named}
                reach = {c.id: {story_of[a] for a in (*c.moved, *c.stayed) if a in story_of} for c in made}
                involved = set(story_ids)
                while wider := [r for r in reach.values() if r & involved and not r <= involved]:
                    involved.update(*wider)
                shared = corrections.members(session, involved)
            relevant = [correction for correction in made if reach[correction.id] & involved]
            placements = replay(shared, relevant, partial(self._take_sides, chat_id))
            with self._db.write() as session:
                corrections.place(session, chat_id, shared, placements)

    def _take_sides(
        self, chat_id: int, undecided: Sequence[int], moved: Sequence[int], stayed: Sequence[int]
    ) -> list[int]:
        with self._db.read() as session:
            ours = sorted(corrections.visible(session, chat_id, undecided))
        if not ours:
            return []
        likeness = self._similarity.likeness_of_groups([moved, stayed, *([article] for article in ours)])
        return [article for article, row in zip(ours, likeness[2:], strict=True) if row[0] > row[1]]
