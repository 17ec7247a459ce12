"""/read: a story's leading article as it is stored, in pages."""

import textwrap
from collections.abc import Callable
from dataclasses import replace

from bot.commands.news.layout import DOT, Layout
from bot.commands.news.reference import open_news, story_named
from bot.commands.private_reply import in_private
from bot.commands.request import Request
from bot.messages.message import Block, Button, Message, Span, Subject
from config.errors import DaybriefError
from pipeline.briefing.entry import story_label
from storage.queries.reader import archive
from storage.queries.reader.archive import Document

PAGE_CHARACTERS = 1400  # With its heading and any escapes, a page is one message on every platform.


def read(request: Request) -> Message:
    story_id = story_named(request, request.text)
    with open_news(request) as chat_news:
        reports = [report.id for report in chat_news.headline(story_id, chat_news.story(story_id)).reports]
        # The buttons name the article, since another may lead the story by the next page.
        wanted = [report for report in reports if report == request.number("article", most=2**31)]
        article = archive.documents(chat_news.session, request.chat.id, wanted or reports[:1])[0]
    if not (pages := in_pages(article.text)):
        raise DaybriefError("replies.no_text", url=article.url)
    number = request.number("page", most=len(pages)) or 1
    is_whole = request.command_line and not request.option("page")
    paragraphs = [p for page in pages for p in page] if is_whole else pages[number - 1]
    blocks = [
        heading(request, article, number, 1 if is_whole else len(pages)),
        Block([[Span("\n\n".join(paragraphs))]]),
    ]
    command = f"read {story_label(story_id)} --page {{}} --article {article.id}"
    data = {"url": article.url, "title": article.title, "text": "\n\n".join(paragraphs), "pages": len(pages)}
    # A whole article is not the bot's to publish, so a group sees only the buttons.
    reply = in_private(request, Message(blocks, data=data, askable=request.private))
    return replace(reply, buttons=[] if is_whole else page_turns(request, number, len(pages), command.format))


def heading(request: Request, article: Document, number: int, pages: int) -> Block:
    notes = [article.outlet, Layout(request.chat).date(article.published)]
    notes += [request.say("news.excerpt_only")] * article.is_excerpt
    notes += [request.say("replies.page_of", number=number, pages=pages)] * (pages > 1)
    return Block(
        [[Span(DOT.text.join(notes), style="italic")]],
        [Span(article.title[:200], article.url)],
        subject=Subject(article.story_id, title=article.title, article_ids=[article.id]),
    )


def page_turns(
    request: Request, number: int, pages: int, command: Callable[[int], str]
) -> list[list[Button]]:
    turns = [("replies.button_previous", number - 1), ("replies.button_next_page", number + 1)]
    buttons = [Button(request.say(key), command(page)) for key, page in turns if 1 <= page <= pages]
    return [buttons] if buttons else []


def in_pages(text: str) -> list[list[str]]:
    """Each page's paragraphs. Only one that is longer than a page is cut."""
    pages: list[list[str]] = []
    room = 0
    for line in text.splitlines():
        for paragraph in textwrap.wrap(line, PAGE_CHARACTERS, break_on_hyphens=False):
            if len(paragraph) > room:
                pages.append([])
                room = PAGE_CHARACTERS
            pages[-1].append(paragraph)
            room -= len(paragraph) + 2
    return pages
