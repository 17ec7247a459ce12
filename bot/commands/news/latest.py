"""/latest: a paged timeline, with each person's own read state."""

import re
from dataclasses import replace

from bot.commands.news.layout import DOT, Layout
from bot.commands.news.reference import open_news, tag_named, tag_token
from bot.commands.request import Request
from bot.commands.results import entry_result
from bot.messages.message import Block, Button, Message, Span
from bot.messages.rendering import label
from config.errors import DaybriefError
from pipeline.briefing.timeline import Page, View, page_of
from storage.queries.reader import listings, marks

LAST_PAGE = 2000
# The page, the last article, all or unread stories, what to mark first, and the tag.
_VIEW = re.compile(r"([1-9][0-9]{0,3}) ([0-9]{1,9}) (all|new) (show|read|unread) ?(.*)")


def latest(request: Request) -> Message:
    number = request.number("page", most=LAST_PAGE) or 1
    with open_news(request) as chat_news:
        tag = tag_named(chat_news, request.text)
        view = View(listings.last_id(chat_news.session), number, tag, request.flag("unread"))
        page = page_of(chat_news, request.person, view)
    return _message(request, view, page)


def timeline(request: Request) -> Message:
    """What the timeline's buttons send."""
    if not (found := _VIEW.fullmatch(request.text.strip())):
        raise DaybriefError("news.stale_button")
    with open_news(request) as chat_news:
        view = View(int(found[2]), int(found[1]), tag_named(chat_news, found[5]), found[3] == "new")
        page = page_of(chat_news, request.person, view)
        shown = chat_news.stories([entry.story_id for entry in page.entries]).values()
    if found[4] != "show":
        # What came after the page was drawn has not been seen.
        ids = [a.id for story in shown for a in story if a.id <= view.up_to or found[4] == "unread"]
        with request.app.db.write() as session:
            marks.set_read(session, request.chat.id, request.person, ids, found[4] == "read")
        with open_news(request) as chat_news:
            page = page_of(chat_news, request.person, view)
    return replace(_message(request, view, page), replaces=True)


def _message(request: Request, view: View, page: Page) -> Message:
    layout, say = Layout(request.chat), request.say
    title = [say("news.latest_unread" if view.unread_only else "news.latest"), view.tag]
    title.append(say("news.page", number=view.page) if view.page > 1 else "")
    blocks = [Block(title=[Span(DOT.text.join(filter(None, title)))])]
    entries = request.app.rewrite(request.chat, page.entries, request.progress)
    for entry in entries:
        block = layout.story(entry)
        block.title.insert(0, Span("● " if entry.story_id in page.unread else "✓ "))
        block.buttons = [replace(button, label=label(entry.title, 30)) for button in block.buttons]
        blocks.append(block)
    if not page.entries:
        empty = (
            "news.latest_end"
            if view.page > 1
            else "news.all_read"
            if view.unread_only
            else "news.latest_empty"
        )
        blocks[0].lines.append([Span(say(empty))])
    stories = [{**entry_result(entry), "read": entry.story_id not in page.unread} for entry in entries]
    data = {"stories": stories, "page": view.page, "more": page.has_older}
    return Message(blocks, _buttons(request, view, page), data=data, askable=bool(stories), personal=True)


def _buttons(request: Request, view: View, page: Page) -> list[list[Button]]:
    def button(name: str, to: View, action: str = "show") -> Button:
        which = "new" if to.unread_only else "all"
        command = f"timeline {to.page} {to.up_to} {which} {action} {tag_token(to.tag)}"
        return Button(request.say(f"news.button_{name}"), command.strip())

    turning = [button("newer", replace(view, page=view.page - 1))] if view.page > 1 else []
    turning += [button("older", replace(view, page=view.page + 1))] if page.has_older else []
    action = "read" if page.unread else "unread"
    marking = [button(f"mark_{action}", view, action)] if page.entries else []
    other = replace(view, page=1, unread_only=not view.unread_only)
    if page.entries or view.unread_only:
        marking.append(button("unread_only" if other.unread_only else "all", other))
    return [row for row in (turning, marking) if row]
