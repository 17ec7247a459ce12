"""/export."""

from bot.commands.feeds.naming import followed
from bot.commands.request import Request
from bot.message import File, Message
from config.errors import DaybriefError
from pipeline.collect.lists import ListedFeed, write_opml
from pipeline.collect.sources import Source


def export(request: Request) -> Message:
    """In a group, private feeds are left out: their URLs are their passwords."""
    feeds = [(one, Source.of(one.feed)) for one in followed(request)]
    if not feeds:
        raise DaybriefError("feeds.none_yet")
    shared = [(one, source) for one, source in feeds if request.private or not source.is_private]
    opml = write_opml(
        ListedFeed(source.url_with_login(), one.name, tuple(one.subscription.tags)) for one, source in shared
    )
    counts = {
        "exported": len(shared),
        "export_withheld": len(feeds) - len(shared),
        "export_secrets": sum(source.is_private for _, source in shared),
        "export_partial": sum(
            Source.typed(source.url_with_login()).key != source.key for _, source in shared
        ),
    }
    text = "\n".join(request.say(f"feeds.{key}", count=count) for key, count in counts.items() if count)
    file = File("daybrief.opml", opml.encode()) if shared else None
    return Message.of(text, file=file, data={"opml": opml})
