"""Saying which stories one wants more of, and less of."""

from bot.commands.spec import Command, Option, Where

_HERE = "bot.commands.votes"
_STORIES = "bot.commands.news.reference:suggest_stories"
_REMOVE = (Option("remove", flag=True),)

COMMANDS = [
    Command("like", f"{_HERE}.cast:like", "stories", _REMOVE, suggest=_STORIES),
    Command("dislike", f"{_HERE}.cast:dislike", "stories", _REMOVE, suggest=_STORIES),
    Command("votes", f"{_HERE}.listing:list_votes", options=(Option("page"), Option("clear", flag=True))),
    Command("vote", f"{_HERE}.cast:choose", "kind", where=Where.BUTTON),
    Command("unvote", f"{_HERE}.listing:unvote", "id", where=Where.BUTTON),
]
