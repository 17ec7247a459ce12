"""What a chat wants and does not want: its feeds' settings, filters, and muted and followed subjects."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from pipeline.briefing.preferences.subject_prefilter import SubjectPrefilter
from pipeline.ingest.freshness import BRIEFABLE
from pipeline.text.matching import mentions
from storage.queries.reader.listings import Listing, Outlet
from storage.tables.briefings import Rule, RuleKind


class Objection(NamedTuple):
    """Why an article is filtered: "muted", "filter", "max_age", "language", "interests" or its junk."""

    reason: str
    rule: Rule | None = None


class Preferences:
    def __init__(
        self,
        outlets: Mapping[int, Outlet],
        rules: Sequence[Rule],
        languages: Sequence[str],
        now: datetime,
        story_ids: Mapping[int, int] = {},
    ) -> None:
        """`story_ids` says where the story of each rule that names one is now."""
        self.outlets, self.languages, self.now = outlets, languages, now
        self.mutes, self.follows, self.filters = (
            [rule for rule in rules if rule.kind == kind]
            for kind in (RuleKind.MUTE, RuleKind.FOLLOW, RuleKind.FILTER)
        )
        self._story_ids = story_ids
        self._on_stories = [rule for rule in (*self.mutes, *self.follows) if rule.article_id]
        self._on_words = [rule for rule in (*self.mutes, *self.follows) if not rule.article_id]
        self._prefilter = SubjectPrefilter(rule.words for rule in self._on_words)
        self._subjects: dict[int, list[Rule]] = {}
        self._tags = {feed: {tag.casefold() for tag in outlet.tags} for feed, outlet in outlets.items()}

    def feeds_tagged(self, tag: str) -> set[int]:
        """No tag means every feed."""
        return {feed for feed, outlet in self.outlets.items() if outlet.is_feed and self._has_tag(feed, tag)}

    def tags(self) -> list[str]:
        return sorted({tag for outlet in self.outlets.values() for tag in outlet.tags}, key=str.casefold)

    def news_since(self, feed_id: int) -> datetime:
        """A feed's items from before this are only searchable."""
        return self.outlets[feed_id].created_at - BRIEFABLE

    def admit(self, story: Sequence[Listing]) -> list[Listing]:
        objections = self.objections(story)
        return [listing for listing in story if listing.id not in objections]

    def objections(self, story: Sequence[Listing]) -> dict[int, Objection]:
        """By article. A subject in half of a story's reports mutes it all; one in a few mutes only those."""
        found = {listing.id: why for listing in story if (why := self._objection(listing))}
        if not found:
            return found
        # A feed that is muted by its name leaves the story to the other outlets.
        rest = [listing for listing in story if not self._mute_of_feed(listing.feed_id)]
        muted = [why for listing in rest if (why := found.get(listing.id)) and why.reason == "muted"]
        is_muted = muted and 2 * len(muted) >= len(rest)
        return {listing.id: muted[0] for listing in story} | found if is_muted else found

    def mute_in(self, text: str, feed_id: int) -> Rule | None:
        wanted = (rule for rule in self.mutes if not rule.article_id and self._has_tag(feed_id, rule.tag))
        return next((rule for rule in wanted if mentions(text, rule.words)), None)

    def followed(self, story: Sequence[Listing]) -> list[Rule]:
        matched = (
            {rule.id for listing in story for rule in self._subjects_of(listing)} if self.follows else ()
        )
        return [rule for rule in self.follows if rule.id in matched] if matched else []

    def caps_on(self, kind: str, feed_id: int) -> list[Rule]:
        return [rule for rule in self._filters_on(kind, feed_id) if rule.at_most]

    def filter_against(self, kind: str, quality: float, feed_id: int) -> Objection | None:
        outlet = self.outlets[feed_id]
        for rule in () if outlet.starred else self._filters_on(kind, feed_id):
            too_poor = rule.above is not None and quality <= rule.above
            if too_poor or rule.at_most == 0 or (rule.high_weight and outlet.weight <= 1):
                return Objection("filter", rule)
        return None

    def _mute_of_feed(self, feed_id: int) -> Rule | None:
        name = self.outlets[feed_id].name.casefold()
        wanted = (rule for rule in self.mutes if not rule.article_id and self._has_tag(feed_id, rule.tag))
        return next((rule for rule in wanted if rule.words.casefold() == name), None)

    def _objection(self, listing: Listing) -> Objection | None:
        if self.mutes and (of_feed := self._mute_of_feed(listing.feed_id)):
            return Objection("muted", of_feed)
        for rule in self._subjects_of(listing) if self.mutes else ():
            if rule.kind == RuleKind.MUTE:
                return Objection("muted", rule)
        outlet = self.outlets[listing.feed_id]
        if outlet.max_age_days and self.now - listing.fresh_at > timedelta(days=outlet.max_age_days):
            return Objection("max_age")
        if outlet.starred:
            return None
        if listing.junk:
            return Objection(listing.junk)
        if self.languages and listing.language not in self.languages:
            return Objection("language")
        return self.filter_against(listing.kind, listing.quality, listing.feed_id) if self.filters else None

    def _subjects_of(self, listing: Listing) -> list[Rule]:
        """The muted and followed subjects in its headline or its keywords, and the rules on its story."""
        if listing.id not in self._subjects:
            # The bar keeps a phrase from matching across two keywords.
            text = " | ".join([listing.title, *listing.keywords])
            worded = self._on_words if self._prefilter.passes(text) else ()
            rules = [rule for rule in worded if mentions(text, rule.words)]
            rules += [rule for rule in self._on_stories if self._story_ids.get(rule.id) == listing.story_id]
            self._subjects[listing.id] = [rule for rule in rules if self._has_tag(listing.feed_id, rule.tag)]
        return self._subjects[listing.id]

    def _filters_on(self, kind: str, feed_id: int) -> list[Rule]:
        return [r for r in self.filters if r.article_kind in ("", kind) and self._has_tag(feed_id, r.tag)]

    def _has_tag(self, feed_id: int, tag: str) -> bool:
        return not tag or tag.casefold() in self._tags[feed_id]
