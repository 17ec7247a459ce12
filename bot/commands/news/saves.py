"""/save: each person's own saved stories."""

from collections.abc import Sequence

from bot.commands.news.layout import DOT, Layout
from bot.commands.news.reference import open_news, story_named, words_of
from bot.commands.news.saves_export import credit_of, export_saves
from bot.commands.private_reply import in_private
from bot.commands.request import Request, whole_number
from bot.messages.documents import as_markdown
from bot.messages.message import Block, Button, File, Message, Span
from bot.messages.rendering import label
from config.errors import DaybriefError
from pipeline.briefing.entry import story_label
from storage.queries.reader import listings, marks, saved_reports, votes
from storage.tables.briefings import SavedStory

PAGE = 10


def save(request: Request) -> Message:
    if request.option("export"):
        return export_saves(request)
    if number := request.number("open", most=2**31 - 1):
        return _open(request, number)
    if not (
        request.text.strip() or request.flag("remove") or (request.is_reply and not request.option("page"))
    ):
        return _list(request, request.number("page") or 1)
    story_ids = dict.fromkeys(story_named(request, word) for word in words_of(request.text) or [""])
    with open_news(request) as chat_news:
        entries = [chat_news.headline(story_id, chat_news.story(story_id)) for story_id in story_ids]
    with request.app.db.write() as session:
        mine = marks.saved(session, request.chat.id, request.person)
        if request.flag("remove"):
            marks.unsave(session, _some([row for row, story_id in mine if story_id in story_ids]))
        else:
            already = {story_id for _, story_id in mine}
            for entry in (entry for entry in entries if entry.story_id not in already):
                lead = entry.lead
                row = marks.save(
                    session, request.chat.id, request.person, lead.id, lead.title, lead.url, request.now
                )
                saved_reports.copy(session, request.chat.id, [(row, entry.story_id)])
                votes.add_for_save(session, row)
    done, undo = ("news.unsaved", "save") if request.flag("remove") else ("news.saved", "save --remove")
    blocks = [
        Block(
            [[Span(request.say(done)), Span(entry.title, entry.lead.url)]],
            buttons=[Button(request.say("news.button_undo"), f"{undo} {story_label(entry.story_id)}")],
        )
        for entry in entries
    ]
    return Message(blocks, [[Button(request.say("news.saves"), "save --page 1")]], personal=True)


def unsave(request: Request) -> Message:
    """By the save's own id, since its story may be gone."""
    wanted = whole_number(request.text, 1, 2**31)
    with request.app.db.write() as session:
        mine = marks.saved(session, request.chat.id, request.person)
        marks.unsave(session, _some([row for row, _ in mine if row.id == wanted]))
    return _list(request, 1, replaces=True)


def _some(saves: Sequence[SavedStory]) -> Sequence[SavedStory]:
    if not saves:
        raise DaybriefError("news.not_saved")
    return saves


def _open(request: Request, number: int) -> Message:
    """A save's links, with its texts as a file, which a group does not see."""
    with request.app.db.write() as session:
        mine = [
            pair for pair in marks.saved(session, request.chat.id, request.person) if pair[0].id == number
        ]
        [row] = _some([row for row, _ in mine])
        saved_reports.copy(session, request.chat.id, mine)
        reports = saved_reports.of_save(session, row.id)
    layout, title = Layout(request.chat), [Span(row.title, row.url)]
    lines, page = [], [Block(title=title)]
    for report in reports:
        credit = credit_of(layout, report)
        link = Span(report.title, report.url)
        lines.append([Span(credit), DOT, link])
        paragraphs = [[Span(paragraph)] for paragraph in report.text.splitlines() if paragraph.strip()]
        page.append(Block([[Span(credit, style="italic")], *paragraphs], title=[link]))
    data = {
        "title": row.title,
        "url": row.url,
        "reports": [
            r.model_dump(mode="json", include={"title", "url", "outlet", "published", "text"})
            for r in reports
        ],
    }
    file = File(f"saved-{row.id}.md", as_markdown(page).encode())
    return in_private(request, Message([Block(lines, title=title)], file=file, data=data, personal=True))


def _list(request: Request, page: int, replaces: bool = False) -> Message:
    with request.app.db.read() as session:
        saves = marks.saved(session, request.chat.id, request.person)
        links = saved_reports.links(session, request.chat.id, request.person)
        followed = listings.outlets(session, request.chat.id)
    # /story shows only the chat's present feeds, so a save that has lost one opens as its copy.
    whole = {save for save, kept in links.items() if all(feed_id in followed for feed_id, _ in kept)}
    mine = [(row, story_id if row.id in whole else None) for row, story_id in saves]
    layout, say = Layout(request.chat), request.say
    blocks = [Block([] if mine else [[Span(say("news.no_saves"))]], title=[Span(say("news.saves"))])]
    for row, story_id in mine[(page - 1) * PAGE : page * PAGE]:
        opening = f"story {story_label(story_id)}" if story_id else f"save --open {row.id}"
        name = Span(story_label(story_id), style="italic") if story_id else Span(f"/{opening}", style="code")
        line = [Span(row.title, row.url), DOT, Span(layout.date(row.saved_at), style="italic"), DOT, name]
        buttons = [Button(label(row.title, 28), opening), Button("✕", f"unsave {row.id}")]
        blocks.append(Block([line], buttons=buttons))
    turning = [Button(say("news.button_newer"), f"save --page {page - 1}")] if page > 1 else []
    turning += (
        [Button(say("news.button_older"), f"save --page {page + 1}")] if len(mine) > page * PAGE else []
    )
    data = [
        {
            "id": story_id and story_label(story_id),
            "number": row.id,
            "title": row.title,
            "url": row.url,
            "articles": [url for _, url in links.get(row.id, ())],
            "saved": row.saved_at.isoformat(),
        }
        for row, story_id in mine
    ]
    return Message(
        blocks, [turning] if turning else [], data=data, personal=True, replaces=replaces or page > 1
    )
