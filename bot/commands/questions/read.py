"""/read: a story's leading article as it is stored, in pages."""

import textwrap
from dataclasses import replace

from bot.commands.news.layout import DOT, Layout
from bot.commands.news.reference import open_news, story_named
from bot.commands.private_reply import in_private
from bot.commands.request import Request
from bot.messages.message import Block, Button, Message, Span, Subject
from config.errors import DaybriefError
from pipeline.briefing.entry import story_label
from storage.queries.reader import archive

PAGE_CHARACTERS = 1400  # With its heading and any escapes, a page is one message on every platform.


def read(request: Request) -> Message:
    story_id, say = story_named(request, request.text), request.say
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
    notes = [article.outlet, Layout(request.chat).date(article.published)]
    notes += [say("news.excerpt_only")] * article.is_excerpt
    notes += [say("replies.page_of", number=number, pages=len(pages))] * (len(pages) > 1 and not is_whole)
    subject = Subject(story_id, title=article.title, article_ids=[article.id])
    blocks = [
        Block(
            [[Span(DOT.text.join(notes), style="italic")]],
            [Span(article.title[:200], article.url)],
            subject=subject,
        ),
        Block([[Span("\n\n".join(paragraphs))]]),
    ]
    turns = [("replies.button_previous", number - 1), ("replies.button_next_page", number + 1)]
    buttons = [
        Button(say(key), f"read {story_label(story_id)} --page {page} --article {article.id}")
        for key, page in turns
        if 1 <= page <= len(pages) and not is_whole
    ]
    data = {"url": article.url, "title": article.title, "text": "\n\n".join(paragraphs), "pages": len(pages)}
    # A whole article is not the bot's to publish, so a group sees only the buttons.
    reply = in_private(request, Message(blocks, data=data, askable=request.private))
    return replace(reply, buttons=[buttons] if buttons else [])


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
