"""The terminal's `reindex` and `tidy`."""

from bot.commands.request import Request
from bot.message import Message
from pipeline.upkeep.home_files import size_of
from pipeline.upkeep.repair import reindex
from pipeline.upkeep.routine import Routine
from storage import soundness


def reindex_now(request: Request) -> Message:
    count = reindex(request.room, request.progress)
    return Message.of(request.say("upkeep.reindexed", count=count), data={"articles": count})


def tidy(request: Request) -> Message:
    room = request.room
    before = size_of(room.settings.home)
    count = room.part(Routine).tidy(request.progress)
    soundness.compact(room.db.engine)
    after = size_of(room.settings.home)
    text = request.say("upkeep.tidied", count=count, before=before / 1e6, after=after / 1e6)
    return Message.of(text, data={"deleted": count, "bytes_before": before, "bytes_after": after})
