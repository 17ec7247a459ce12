"""Questions and searches."""

from bot.commands.spec import Command, Option, Role, Where

_STORY = Option("story", suggest="bot.commands.news.reference:suggest_stories")

COMMANDS = [
    Command("ask", "bot.commands.questions.ask:ask", "question", (_STORY, Option("quote"))),
    Command("tell", "bot.commands.questions.ask:tell", "kind", (_STORY,), where=Where.BUTTON),
    Command(
        "read",
        "bot.commands.questions.read:read",
        "story",
        (Option("page"), Option("article")),
        suggest=_STORY.suggest,
    ),
    Command("search", "bot.commands.questions.search:search", "words", (Option("limit"),)),
    Command("index", "bot.commands.questions.index:index", role=Role.OWNER, where=Where.TERMINAL),
]
