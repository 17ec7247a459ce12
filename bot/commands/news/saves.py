"""/save: each person's own saved stories."""

from collections.abc import Sequence

from bot.commands.news.layout import DOT, Layout
from bot.commands.news.reference import open_desk, story_named, words_of
from bot.commands.request import Request, whole_number
from bot.drawing import label
from bot.message import Block, Button, Message, Span
from config.errors import DaybriefError
from pipeline.briefing.entry import story_label
from storage import marks
from storage.tables.briefings import SavedStory

PAGE = 10


def save(request: Request) -> Message:
    if not (
        request.text.strip() or request.flag("remove") or (request.is_reply and not request.option("page"))
    ):
        return _list(request, request.number("page") or 1)
    story_ids = dict.fromkeys(story_named(request, word) for word in words_of(request.text) or [""])
    with open_desk(request) as desk:
        entries = [desk.headline(story_id, desk.story(story_id)) for story_id in story_ids]
    with request.room.db.write() as session:
        mine = marks.saved(session, request.chat.id, request.person)
        if request.flag("remove"):
            marks.unsave(session, _some([row for row, story_id in mine if story_id in story_ids]))
        else:
            already = {story_id for _, story_id in mine}
            for lead in (entry.lead for entry in entries if entry.story_id not in already):
                marks.save(
                    session, request.chat.id, request.person, lead.id, lead.title, lead.url, request.now
                )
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
    with request.room.db.write() as session:
        mine = marks.saved(session, request.chat.id, request.person)
        marks.unsave(session, _some([row for row, _ in mine if row.id == wanted]))
    return _list(request, 1, replaces=True)


def _some(saves: Sequence[SavedStory]) -> Sequence[SavedStory]:
    if not saves:
        raise DaybriefError("news.not_saved")
    return saves


def _list(request: Request, page: int, replaces: bool = False) -> Message:
    with request.room.db.read() as session:
        mine = marks.saved(session, request.chat.id, request.person)
    layout, say = Layout(request.chat), request.say
    blocks = [Block([] if mine else [[Span(say("news.no_saves"))]], title=[Span(say("news.saves"))])]
    for row, story_id in mine[(page - 1) * PAGE : page * PAGE]:
        notes = [layout.date(row.saved_at), *([story_label(story_id)] if story_id else [])]
        opening = [Button(label(row.title, 28), f"story {story_label(story_id)}")] if story_id else []
        removing = Button("✕" if story_id else f"✕ {label(row.title, 28)}", f"unsave {row.id}")
        line = [Span(row.title, row.url), Span(DOT.text + DOT.text.join(notes), style="italic")]
        blocks.append(Block([line], buttons=[*opening, removing]))
    turning = [Button(say("news.button_newer"), f"save --page {page - 1}")] if page > 1 else []
    turning += (
        [Button(say("news.button_older"), f"save --page {page + 1}")] if len(mine) > page * PAGE else []
    )
    data = [
        {
            "id": story_id and story_label(story_id),
            "title": row.title,
            "url": row.url,
            "saved": row.saved_at.isoformat(),
        }
        for row, story_id in mine
    ]
    return Message(
        blocks, [turning] if turning else [], data=data, personal=True, replaces=replaces or page > 1
    )
