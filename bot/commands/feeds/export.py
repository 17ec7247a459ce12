"""/export."""

from bot.commands.feeds.lookup import followed
from bot.commands.private_reply import in_private
from bot.commands.request import Request
from bot.messages.message import File, Message
from config.errors import DaybriefError
from pipeline.sources.feed_address import FeedAddress
from pipeline.sources.opml import ListedFeed, write_opml


def export(request: Request) -> Message:
    feeds = [(one, FeedAddress.of(one.feed)) for one in followed(request)]
    if not feeds:
        raise DaybriefError("feeds.none_yet")
    newsletters = sum(bool(source.sender) for _, source in feeds)
    feeds = [(one, source) for one, source in feeds if not source.sender]
    opml = write_opml(
        ListedFeed(source.url_with_login(), one.name, tuple(one.subscription.tags)) for one, source in feeds
    )
    counts = {
        "exported": len(feeds),
        "export_secrets": sum(source.is_private for _, source in feeds),
        "export_partial": sum(
            FeedAddress.typed(source.url_with_login()).key != source.key for _, source in feeds
        ),
    }
    lines = [request.say(f"feeds.{key}", count=count) for key, count in counts.items() if count]
    lines += [request.say("mail.not_exported", count=newsletters)] if newsletters else []
    text = "\n".join(lines)
    message = Message.of(text, file=File("daybrief.opml", opml.encode()), data={"opml": opml})
    return in_private(request, message)
