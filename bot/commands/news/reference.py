"""How people name a story or a tag."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from unicodedata import normalize

from bot.commands.request import Request
from bot.delivery import receipts
from config.errors import DaybriefError
from pipeline.briefing.chat_news import ChatNews
from pipeline.briefing.entry import story_label
from pipeline.text.terms import simplified
from storage.queries.reader import listings, stories

MOST_SUGGESTED = 25
_REFERENCE = re.compile(r"#?(?:(s)|第|no\.? ?)?([0-9]{1,9})[.条个]?")


@contextmanager
def open_news(request: Request) -> Iterator[ChatNews]:
    with request.app.db.read() as session:
        yield ChatNews(session, request.chat, request.now)


def story_named(request: Request, typed: str) -> int:
    """`s12` is an id. A bare `3` is the number in the briefing replied to, or else in the last one.

    Nothing stands for the one story of the message replied to. Another chat's story is as unknown as none.
    """
    replied = [subject for subject in request.subjects if request.is_reply and subject.story_id]
    found = _REFERENCE.fullmatch(normalize("NFKC", typed).strip().lower())
    if not found and (typed.strip() or len({subject.story_id for subject in replied}) != 1):
        raise DaybriefError("news.which_story")
    with request.app.db.read() as session:
        if found and found[1]:
            story_id = stories.current_id(session, request.chat.id, int(found[2]))
        else:
            numbered = replied
            if found:
                number = int(found[2])
                numbered = [s for s in replied if s.number == number] or [
                    s for s in receipts.latest_numbered(session, request.chat.id) if s.number == number
                ]
                if not numbered:
                    raise DaybriefError("news.no_such_number", number=number)
            # Its leading article says where the story is now, even after a split.
            lead = listings.with_ids(session, request.chat.id, numbered[0].article_ids[:1])
            shown_as = numbered[0].story_id or 0
            story_id = lead[0].story_id if lead else stories.current_id(session, request.chat.id, shown_as)
    if story_id is None:
        raise DaybriefError("news.no_such_story", typed=typed.strip())
    return story_id


def is_link(typed: str) -> bool:
    return "." in typed.strip(".") or "/" in typed or "．" in typed


def names_story(typed: str) -> bool:
    """Whether it has the form of a story's id or number."""
    return bool(_REFERENCE.fullmatch(normalize("NFKC", typed).strip().lower()))


def words_of(text: str) -> list[str]:
    """Several references, however they are separated."""
    return [word for word in re.split(r"[\s,;、+&]+|\band\b|[和与]", normalize("NFKC", text)) if word]


def tag_named(chat_news: ChatNews, typed: str) -> str:
    """The chat's own spelling of a tag; nothing if none is typed."""
    wanted = _plain(typed)
    tags = chat_news.preferences.tags()
    if not wanted:
        return ""
    if found := next((tag for tag in tags if wanted in (_plain(tag), tag_token(tag))), None):
        return found
    raise DaybriefError(
        "news.no_such_tag" if tags else "news.no_tags", typed=typed[:60], tags=", ".join(tags)
    )


def tag_token(tag: str) -> str:
    """Stands for a tag on a button, where there is no room for a long one."""
    is_short = re.fullmatch(r"\w+", tag) and len(tag.encode()) <= 12
    return tag if is_short or not tag else f"~{sha256(_plain(tag).encode()).hexdigest()[:8]}"


def _plain(tag: str) -> str:
    return " ".join(normalize("NFKC", tag).casefold().strip(" #\"'“”").split())


def _has(text: str, typed: str) -> bool:
    return simplified(_plain(typed)) in simplified(_plain(text))


def suggest_tags(request: Request) -> list[tuple[str, str]]:
    with open_news(request) as chat_news:
        return [(tag, tag) for tag in chat_news.preferences.tags() if _has(tag, request.text)]


def suggest_stories(request: Request) -> list[tuple[str, str]]:
    """The last briefing's stories, then the newest. A story already named, as for /merge, is kept."""
    named, typed = re.findall(r"^(s\d+ +)?(.*)", request.text.lstrip(), re.DOTALL)[0]
    typed = typed.strip()
    with open_news(request) as chat_news:
        ids = [
            subject.story_id
            for subject in receipts.latest_numbered(chat_news.session, chat_news.chat.id)
            if subject.story_id and (_has(subject.title, typed) or typed == str(subject.number))
        ]
        ids += chat_news.stories_titled(typed, MOST_SUGGESTED * 2)
        ids = list(dict.fromkeys(ids))[:MOST_SUGGESTED]
        found = chat_news.stories(ids)
        return [(chat_news.headline(i, found[i]).title, named + story_label(i)) for i in ids if i in found]
