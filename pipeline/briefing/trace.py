"""Where an article stands with a chat, and why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pipeline.briefing.desk import Desk
from pipeline.briefing.entry import Role
from pipeline.briefing.selection import Selection, fresh_since
from pipeline.briefing.tastes import Objection
from pipeline.collect.failures import problem_text
from storage import ledger
from storage.listings import Listing
from storage.tables.articles import Article, Extent, Stage


@dataclass(frozen=True)
class Finding:
    """Worded by the string `why.<name>`."""

    name: str
    values: dict[str, Any] = field(default_factory=dict)


def trace(desk: Desk, identity: str, copies: Sequence[Article], open_days: int) -> list[Finding]:
    """The verdict, and then what else is known. `copies` are the chat's own, and there may be none."""
    sent = _sent(desk, copies[0].identity if copies else identity)
    if not copies:
        return sent or [Finding("never")]
    # Of several copies, the one with the best chance of being sent.
    article = max(
        copies, key=lambda a: (a.fresh_at >= desk.tastes.news_since(a.feed_id), a.extent == Extent.FULL)
    )
    story = desk.story_with(article.id)
    return [
        *(sent or [_barred(desk, article) or _waiting(desk, article, open_days)]),
        *_facts(desk, article, story),
    ]


def _sent(desk: Desk, identity: str) -> list[Finding]:
    found = [
        Finding(_how_sent(row.role, row.quoted), {"when": row.sent_at, "url": row.message_url})
        for row in ledger.rows_of(desk.session, desk.chat.id, identity)
    ]
    is_pruned = not found and ledger.has_digest(desk.session, desk.chat.id, identity)
    return [Finding("sent_long_ago")] if is_pruned else found


def _how_sent(role: str, quoted: bool) -> str:
    return f"sent_{role}" if role == Role.COVERAGE or (quoted and role in set(Role)) else "sent_folded"


def _barred(desk: Desk, article: Article) -> Finding | None:
    names = ledger.digests(article.identity, article.content_hash, article.extent, article.original_id or 0)
    if not desk.outlets[article.feed_id].is_feed:
        return Finding("link_only")
    if any(ledger.has_digest(desk.session, desk.chat.id, name) for name in names):
        return Finding("reprint_of_sent")
    if article.fresh_at < desk.tastes.news_since(article.feed_id):
        return Finding("too_old_when_added")
    if article.fresh_at < fresh_since(desk):
        return Finding("too_old")
    return None if article.stage == Stage.READY else Finding("pending")


def _waiting(desk: Desk, article: Article, open_days: int) -> Finding:
    """Chooses the next briefing, so that the answer cannot differ from it."""
    selection = Selection(desk, open_days, desk.chat.length)
    if article.original_id in selection.history.reprint_groups:
        return Finding("reprint_of_sent")
    briefing = selection.briefing(selection.entries(desk.chat.length))
    for number, entry in enumerate((*briefing.entries, *briefing.starred, *briefing.more_coverage), 1):
        if any(report.identity == article.identity for report in entry.reports):
            return Finding(
                "next" if number <= len(briefing.entries) else f"next_{entry.role}", {"number": number}
            )
    if why := selection.objections.get(article.id) or selection.capped.get(article.id):
        return _filtered(why, article)
    places = (n for n, c in enumerate(selection.ranked, 1) if any(a.id == article.id for a in c.listings))
    place = max(next(places, len(selection.ranked)), len(briefing.entries) + 1)
    return Finding("below_cut", {"place": place, "count": len(selection.ranked), "length": desk.chat.length})


def _filtered(why: Objection, article: Article) -> Finding:
    return Finding(f"filtered_{why.reason}", {"rule": why.rule, "language": article.language})


def _facts(desk: Desk, article: Article, story: Sequence[Listing]) -> Iterator[Finding]:
    outlet = desk.outlets[article.feed_id].name
    yield Finding("seen", {"outlet": outlet, "when": article.seen_at, "published": article.published})
    if article.extent != Extent.FULL:
        yield Finding(f"extent_{article.extent}")
    if article.page_problem:
        problem = problem_text(article.page_problem, desk.chat.language)
        yield Finding("page_retry" if article.page_due_at else "page_failed", {"problem": problem})
    if article.updated_at:
        yield Finding("updated", {"when": article.updated_at, "version": article.version})
    if not story:
        return
    same = [listing for listing in story if listing.original_id == article.original_id]
    if (original := desk.headline(story[0].story_id, same).lead).identity != article.identity:
        yield Finding("reprint", {"outlet": original.outlet, "url": original.url})
    keywords = ", ".join(article.keywords) or "–"
    yield Finding("labels", {"kind": article.kind, "quality": article.quality, "keywords": keywords})
    yield Finding("story", {"story": story[0].story_id, "count": len({a.identity for a in story})})
