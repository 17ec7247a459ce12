"""How new reports stand to the stories that a chat has been sent."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache

from pipeline.briefing.desk import Desk, quoting, sources_of
from pipeline.briefing.entry import Entry, Role
from pipeline.briefing.novelty import headline_adds, whats_new
from pipeline.briefing.ranking import Candidate
from pipeline.briefing.sources import Source
from pipeline.briefing.summary import summarise
from pipeline.text.excerpt import Excerpt
from pipeline.text.prose import prose_spans
from storage import ledger, listings
from storage.ledger import Sent
from storage.listings import Listing
from storage.stories import DOUBTFUL
from storage.tables.articles import Extent

STANDS_ALONE = ("opinion", "tutorial", "discussion")
TEXTS_COMPARED = 8


class History:
    """What the chat was sent while stories stay open."""

    def __init__(self, desk: Desk, open_days: int) -> None:
        self.desk = desk
        self.sent = ledger.sent_since(desk.session, desk.chat.id, desk.now - timedelta(days=open_days))
        self.reprint_groups = {row.reprint_group for row in self.sent}
        self.stories: dict[int, list[Sent]] = defaultdict(list)
        for row in self.sent:
            # A bare link told the reader nothing, so the story is still news.
            if row.role not in (Role.HEADLINE, Role.COVERAGE):
                self.stories[row.story_id].append(row)

    def candidates(self, story_id: int, story: list[Listing]) -> Iterator[Candidate]:
        """A sent story may yield an update, a follow-up, and news that only looks like it."""
        # Only the first to arrive was compared with the sent reports alone. The others may resemble just it.
        if story_id not in self.stories or min(story, key=lambda a: a.id).confidence < DOUBTFUL:
            yield Candidate(story_id, story)
            return
        parts: dict[Role, list[Listing]] = defaultdict(list)
        of_text: dict[object, Role] = {}
        for listing in story:
            role = of_text.get(listing.identity) or of_text.get(listing.original_id) or _role_of(listing)
            of_text[listing.identity] = of_text[listing.original_id] = role
            parts[role].append(listing)
        for role, part in parts.items():
            yield Candidate(story_id, part, role)

    def entry(self, candidate: Candidate) -> Entry:
        """An update that adds nothing comes back as coverage."""
        desk, story_id, story = self.desk, candidate.story_id, candidate.listings
        if candidate.role == Role.NEW:
            return desk.entry(story_id, story)
        if candidate.role == Role.FOLLOW_UP:
            return _without_told(
                self._marked(desk.entry(story_id, story), Role.FOLLOW_UP), desk.chat.language
            )
        entry = self._marked(desk.with_texts(desk.headline(story_id, story), story), Role.UPDATE)
        return news_in(entry, self._known(story_id), desk.chat.language) or replace(entry, role=Role.COVERAGE)

    def corrections(self, feed_ids: set[int]) -> Iterator[Entry]:
        """One for each story in which an article that was quoted now says something else."""
        for story_id, rows in self.stories.items():
            latest = {row.sent_id: row for row in rows}.values()
            changed = (
                r for r in latest if r.quoted and r.article_id == r.sent_id and r.version != r.sent_version
            )
            if entry := next(filter(None, (self._correction(story_id, r, feed_ids) for r in changed)), None):
                yield entry

    def _correction(self, story_id: int, row: Sent, feed_ids: set[int]) -> Entry | None:
        from pipeline.briefing.revisions import material_correction

        desk = self.desk
        story = [
            a for a in listings.with_ids(desk.session, desk.chat.id, [row.sent_id]) if a.feed_id in feed_ids
        ]
        old_text = listings.earlier_text(desk.session, row.sent_id, row.sent_version)
        if not (story and old_text):
            return None
        entry = desk.with_texts(desk.headline(story_id, story), story)
        excerpts = [found for source in sources_of(entry) for found in material_correction(old_text, source)]
        return self._marked(quoting(entry, excerpts), Role.CORRECTION) if excerpts else None

    def _marked(self, entry: Entry, role: Role) -> Entry:
        rows = self.stories[entry.story_id]
        told = tuple(dict.fromkeys(row.told for row in rows if row.told))
        return replace(
            entry, role=role, told=told, earlier_at=rows[-1].sent_at, earlier_url=rows[-1].message_url
        )

    def _known(self, story_id: int) -> tuple[str, ...]:
        """What the chat was shown, and the articles that it was shown from."""
        rows, desk = self.stories[story_id], self.desk
        ids = [
            row.article_id
            for row in sorted(rows, key=lambda row: (row.quoted, row.sent_at), reverse=True)
            if row.article_id
        ]
        sent = listings.with_ids(desk.session, desk.chat.id, ids[:TEXTS_COMPARED])
        texts = listings.texts(desk.session, [a.id for a in sent if a.extent != Extent.SUSPECT])
        return *(row.told for row in rows if row.told), *(f"{a.title}\n\n{texts.get(a.id, '')}" for a in sent)


def news_in(entry: Entry, known: tuple[str, ...], language: str) -> Entry | None:
    """The entry cut down to what it adds, under the headline of the report that adds it."""
    if excerpts := _whats_new(sources_of(entry), known, language):
        return _led_by(quoting(entry, excerpts), excerpts[0].article_id)
    bare = [report for report in entry.reports if report.is_excerpt or not report.text][:TEXTS_COMPARED]
    news = next((report for report in bare if headline_adds(report.title, known)), None)
    return _led_by(entry, news.id) if news else None


def _without_told(entry: Entry, language: str) -> Entry:
    """An essay may quote the report that was sent. Blanking those sentences keeps the others' positions."""
    told = " ".join(entry.told)
    if not any(sentence in told for sentence in entry.sentences):
        return entry
    sources = []
    for source in sources_of(entry):
        text = source.text
        for start, end in prose_spans(text):
            if " ".join(text[start:end].split()) in told:
                text = text[:start] + "\n" * (end - start) + text[end:]
        sources.append(source._replace(text=text))
    return quoting(entry, summarise(sources, language))


def _role_of(listing: Listing) -> Role:
    if listing.confidence < DOUBTFUL:
        return Role.NEW
    return Role.FOLLOW_UP if listing.kind in STANDS_ALONE else Role.UPDATE


def _led_by(entry: Entry, article_id: int) -> Entry:
    reports = tuple(sorted(entry.reports, key=lambda report: report.id != article_id))
    return replace(entry, title=reports[0].title, reports=reports)


@lru_cache(maxsize=128)  # Chats that are due together were mostly told the same.
def _whats_new(sources: Sequence[Source], known: Sequence[str], language: str) -> list[Excerpt]:
    return whats_new(sources, known, language)
