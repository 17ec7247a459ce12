"""What a chat follows."""

from bot.commands.spec import Command, Option, Role, Where

_FEEDS = "bot.commands.feeds.lookup:suggest"
_READING = (Option("selector"), Option("auth"), Option("header"))
_CHOICES = (
    *map(Option, ("name", "tags", "weight", "age", "pages")),
    Option("star", True),
    Option("local", True),
)

COMMANDS = [
    Command(
        "add",
        "bot.commands.feeds.add:add",
        "source",
        (*_READING, *_CHOICES),
        Role.ADMIN,
        suggest="bot.commands.feeds.packs:suggest",
        takes_files=True,
    ),
    Command("remove", "bot.commands.feeds.remove:remove", "feed", role=Role.ADMIN, suggest=_FEEDS),
    Command("feeds", "bot.commands.feeds.list_feeds:feeds", "feed", (Option("page"),), suggest=_FEEDS),
    Command(
        "import",
        "bot.commands.feeds.add:import_list",
        "source",
        (Option("tags"),),
        Role.ADMIN,
        takes_files=True,
    ),
    Command("newsletters", "bot.commands.feeds.newsletters:newsletters", "sender", role=Role.OWNER),
    Command("export", "bot.commands.feeds.export:export", role=Role.ADMIN),
    Command(
        "preview",
        "bot.commands.feeds.preview:preview",
        "source",
        _READING,
        where=Where.TERMINAL,
        takes_files=True,
    ),
    Command("fetch", "bot.commands.feeds.fetch:fetch_now", where=Where.TERMINAL),
    Command(
        "articles",
        "bot.commands.feeds.articles:stored_articles",
        options=(Option("limit"), Option("url")),
        where=Where.TERMINAL,
    ),
]
