"""What a chat follows."""

from bot.commands.spec import Command, Option, Role, Where

_FEEDS = "bot.commands.feeds.naming:suggest"
_READING = (Option("selector"), Option("auth"), Option("header"))
_CHOICES = (
    *map(Option, ("name", "tags", "weight", "age", "pages")),
    Option("star", True),
    Option("local", True),
)

COMMANDS = [
    Command(
        "add",
        "bot.commands.feeds.adding:add",
        "source",
        (*_READING, *_CHOICES),
        Role.ADMIN,
        suggest="bot.commands.feeds.packs:suggest",
        takes_files=True,
    ),
    Command("remove", "bot.commands.feeds.removing:remove", "feed", role=Role.ADMIN, suggest=_FEEDS),
    Command("feeds", "bot.commands.feeds.listing:feeds", "feed", (Option("page"),), suggest=_FEEDS),
    Command(
        "import",
        "bot.commands.feeds.adding:import_list",
        "source",
        (Option("tags"),),
        Role.ADMIN,
        takes_files=True,
    ),
    Command("export", "bot.commands.feeds.exporting:export", role=Role.ADMIN),
    Command(
        "preview",
        "bot.commands.feeds.previewing:preview",
        "source",
        _READING,
        where=Where.TERMINAL,
        takes_files=True,
    ),
    Command("fetch", "bot.commands.feeds.fetching:fetch_now", where=Where.TERMINAL),
    Command(
        "articles",
        "bot.commands.feeds.stored:stored_articles",
        options=(Option("limit"),),
        where=Where.TERMINAL,
    ),
]
