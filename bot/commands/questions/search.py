"""`/search`."""

from bot.commands.questions.layout import source_line, story_buttons
from bot.commands.request import Request
from bot.commands.results import search_hit
from bot.messages.message import Block, Message, Span, Subject, paragraph
from config.errors import DaybriefError
from pipeline.answers.text_fragments import link_to
from pipeline.search.citation import Citation
from pipeline.search.coverage import words_are_indexed
from pipeline.text.excerpt import Excerpt

USUAL_LIMIT = 20
MOST_STORIES = 8  # In a chat.
LONGEST_QUERY = 500


def search(request: Request) -> Message:
    query = request.text.strip()
    if len(query) > LONGEST_QUERY:
        raise DaybriefError("questions.too_long", most=LONGEST_QUERY)
    if not query:
        if request.command_line:
            raise DaybriefError("questions.search_for_what")
        return Message.of(request.say("questions.search_for_what"), awaits="search")
    limit = request.number("limit", most=200)
    hits = request.app.search(request.chat, query, limit or USUAL_LIMIT)
    data = [search_hit(hit) for hit in hits]
    if not hits:
        is_whole = words_are_indexed(request.app.db, request.chat.id, request.now)
        return Message.of(
            request.say("questions.no_match" if is_whole else "questions.not_searched"), data=data
        )
    by_story: dict[int, list[Citation]] = {}
    for hit in hits:
        by_story.setdefault(hit.story_id or -hit.article_id, []).append(hit)
    shown = list(by_story.values())[: limit or MOST_STORIES]
    blocks = [_story(request, group) for group in shown]
    if len(shown) < len(by_story):
        blocks.append(paragraph(request.say("questions.more_matches")))
    return Message(blocks, story_buttons([group[0] for group in shown[:3]]), data=data, askable=True)


def _story(request: Request, hits: list[Citation]) -> Block:
    first = hits[0]
    return Block(
        title=[Span(first.title, link_to(first.url, first.quote))],
        lines=[*([[Span(first.quote)]] if first.quote != first.title else []), source_line(request, first)],
        folded=[[*source_line(request, hit), Span(f" · {hit.quote}")] for hit in hits[1:]],
        subject=Subject(
            first.story_id,
            title=first.title,
            article_ids=[hit.article_id for hit in hits],
            excerpts=[Excerpt(hit.article_id, 0, len(hit.quote), hit.quote) for hit in hits],
        ),
    )
