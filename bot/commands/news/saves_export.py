"""`/save --export`: all of a person's saves as one file, for a notes app or a read-later app."""

from collections.abc import Sequence

from bot.commands.news.layout import DOT, Layout
from bot.commands.private_reply import in_private
from bot.commands.request import Request
from bot.messages.documents import as_markdown, render
from bot.messages.message import Block, File, Line, Message, Span
from bot.messages.rendering import label, web_link
from config.errors import DaybriefError
from pipeline.http.urls import host_of
from storage.queries.reader import marks, saved_reports
from storage.tables.briefings import SavedReport, SavedStory

_LONGEST_TITLE = 500


def export_saves(request: Request) -> Message:
    typed = request.option("export").strip().lower()
    if typed not in _FORMATS:
        raise DaybriefError("news.no_such_export", typed=typed[:40])
    with request.app.db.read() as session:
        saves = [row for row, _ in marks.saved(session, request.chat.id, request.person)]
    if not saves:
        raise DaybriefError("news.no_saves")
    suffix, write = _FORMATS[typed]
    text = write(request, saves)
    file = File(f"daybrief-saves.{suffix}", text.encode())
    said = request.say("news.saves_exported", count=len(saves))
    return in_private(request, Message.of(said, file=file, data={"name": file.name, "text": text}))


def suggest_formats(request: Request) -> list[tuple[str, str]]:
    return [("Markdown", "markdown"), (request.say("news.bookmarks"), "bookmarks")]


def credit_of(layout: Layout, report: SavedReport) -> str:
    return f"{layout.date(report.published, 'year')}{DOT.text}{report.outlet or host_of(report.url)}"


def _markdown(request: Request, saves: Sequence[SavedStory]) -> str:
    layout, blocks = Layout(request.chat), [Block(title=[Span(request.say("news.saves"))])]
    with request.app.db.read() as session:
        for row in saves:
            when = request.say("news.saved_on", date=layout.date(row.saved_at, "year"))
            lines: list[Line] = [[Span(when, style="italic")]]
            for report in saved_reports.of_save(session, row.id):
                lines.append([Span(credit_of(layout, report)), DOT, Span(report.title, report.url)])
            blocks.append(Block(lines, title=[Span(row.title, row.url)]))
    return as_markdown(blocks)


def _bookmarks(request: Request, saves: Sequence[SavedStory]) -> str:
    """Netscape's format. Some importers read it line by line, so each bookmark is one line."""
    bookmarks = [
        (url, label(row.title, _LONGEST_TITLE), int(row.saved_at.timestamp()))
        for row in saves
        if (url := web_link(row.url))
    ]
    return render("bookmarks.html", request.chat.language, bookmarks=bookmarks)


_FORMATS = {
    "markdown": ("md", _markdown),
    "md": ("md", _markdown),
    "bookmarks": ("html", _bookmarks),
    "html": ("html", _bookmarks),
}
