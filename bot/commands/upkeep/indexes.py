"""The terminal's `reindex` and `tidy`."""

from bot.commands.request import Request
from bot.messages.message import Message
from pipeline.upkeep.home_files import size_of
from storage.maintenance import integrity


def reindex_now(request: Request) -> Message:
    count = request.app.indexes.rebuild(request.progress)
    return Message.of(request.say("upkeep.reindexed", count=count), data={"articles": count})


def tidy(request: Request) -> Message:
    app = request.app
    before = size_of(app.settings.home)
    count = app.upkeep.tidy(request.progress)
    integrity.compact(app.db.engine)
    after = size_of(app.settings.home)
    text = request.say("upkeep.tidied", count=count, before=before / 1e6, after=after / 1e6)
    return Message.of(text, data={"deleted": count, "bytes_before": before, "bytes_after": after})
