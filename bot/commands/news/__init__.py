"""Reading the news: briefings, the timeline, stories, and what shapes them."""

from bot.commands.spec import Command, Option, Role, Where

_HERE = "bot.commands.news"
_STORIES = f"{_HERE}.reference:suggest_stories"
_TAGS = f"{_HERE}.reference:suggest_tags"
_FORMAT = Option("format", suggest=f"{_HERE}.brief:suggest_formats")
_EXPORT = Option("export", suggest=f"{_HERE}.saves_export:suggest_formats")
_RULE = (Option("tag", suggest=_TAGS), Option("remove", flag=True))

COMMANDS = [
    Command(
        "brief",
        f"{_HERE}.brief:brief",
        "tag",
        (Option("dry-run", flag=True), Option("limit"), _FORMAT),
        suggest=_TAGS,
    ),
    Command(
        "latest",
        f"{_HERE}.latest:latest",
        "tag",
        (Option("unread", flag=True), Option("page")),
        suggest=_TAGS,
    ),
    Command("story", f"{_HERE}.story:story", "story", suggest=_STORIES),
    Command("recap", f"{_HERE}.recap:recap", "tag", (_FORMAT,), suggest=_TAGS),
    Command("follow", f"{_HERE}.rules:follow", "words", (Option("alert", flag=True), *_RULE)),
    Command("mute", f"{_HERE}.rules:mute", "words", _RULE),
    Command("filter", f"{_HERE}.rules:filter_command", "filter", _RULE),
    Command(
        "save",
        f"{_HERE}.saves:save",
        "story",
        (Option("remove", flag=True), Option("page"), Option("open"), _EXPORT),
        suggest=_STORIES,
    ),
    Command(
        "split", f"{_HERE}.regroup:split", "story", (Option("undo", flag=True),), Role.ADMIN, suggest=_STORIES
    ),
    Command(
        "merge",
        f"{_HERE}.regroup:merge",
        "stories",
        (Option("undo", flag=True),),
        Role.ADMIN,
        suggest=_STORIES,
    ),
    Command("why", f"{_HERE}.why:why", "url"),
    Command("stories", f"{_HERE}.story:stories", options=(Option("limit"),), where=Where.TERMINAL),
    Command("unmute", f"{_HERE}.rules:unmute", "words", role=Role.ADMIN, where=Where.BUTTON),
    Command("unfollow", f"{_HERE}.rules:unfollow", "words", role=Role.ADMIN, where=Where.BUTTON),
    Command("unrule", f"{_HERE}.rules:unrule", "id", role=Role.ADMIN, where=Where.BUTTON),
    Command("alerts", f"{_HERE}.rules:alerts", "id", role=Role.ADMIN, where=Where.BUTTON),
    Command("unsave", f"{_HERE}.saves:unsave", "id", where=Where.BUTTON),
    Command("timeline", f"{_HERE}.latest:timeline", "view", where=Where.BUTTON),
]
