"""The reference tables of the docs, made from the code. `python -m tests.references` rewrites them."""

import re
from pathlib import Path

from bot.cli.arguments import COMMANDS
from bot.commands.spec import Role, Where
from config.settings import Settings
from config.strings import say

DOCS = Path(__file__).parents[1] / "docs"
_WHO = {Role.MEMBER: "anyone", Role.ADMIN: "admins", Role.OWNER: "owners"}


def _table(*rows):
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def _usage(command, prefix):
    return f"`{prefix}{command.name}{' ' + command.argument.upper() if command.argument else ''}`"


def _help(command):
    options = [
        f"<br>`--{option.name}{'' if option.flag else ' …'}` {say('en', command.option_help_key(option))}"
        for option in command.options
    ]
    return say("en", command.help_key) + "".join(options)


def _default(name, field):
    if name == "home":
        return "the user data folder"
    return "" if field.default in (None, (), {}) and field.default is not False else f"`{field.default}`"


def tables():
    chat = [c for c in COMMANDS.values() if c.where is Where.EVERYWHERE]
    terminal = [c for c in COMMANDS.values() if c.where in (Where.TERMINAL, Where.PROCESS)]
    fields = Settings.model_fields
    ordered = sorted(fields, key=lambda name: name not in Settings.__annotations__)
    return {
        "chat commands": _table(
            ("Command", "Who", "Does"), *((_usage(c, "/"), _WHO[c.role], _help(c)) for c in chat)
        ),
        "terminal commands": _table(
            ("Command", "Does"), *((_usage(c, "daybrief "), _help(c)) for c in terminal)
        ),
        "settings": _table(
            ("Key", "Default", "Meaning"),
            *(
                (f"`{name}`", _default(name, fields[name]), fields[name].description.rstrip("."))
                for name in ordered
            ),
        ),
    }


def refreshed(page):
    made = tables()
    marked = r"(<!-- from the code: ([a-z ]+) -->\n).*?(<!-- end -->)"
    return re.sub(marked, lambda found: f"{found[1]}{made[found[2]]}\n{found[3]}", page, flags=re.DOTALL)


if __name__ == "__main__":
    for path in DOCS.glob("*.md"):
        path.write_text(refreshed(path.read_text(encoding="utf-8")), encoding="utf-8")
