import re
import tomllib
from pathlib import Path
from string import Formatter

from bot.cli.arguments import COMMANDS
from bot.commands.spec import Where
from config.strings import LANGUAGES, say

ROOT = Path(__file__).parents[2]
STRINGS = {
    f"{path.stem}.{name}": forms
    for path in (ROOT / "config/strings").glob("*.toml")
    for name, forms in tomllib.loads(path.read_text(encoding="utf-8")).items()
}


def test_every_string_has_both_languages_with_the_same_blanks():
    def blanks(text):
        return {name for _, name, _, _ in Formatter().parse(text) if name}

    assert [key for key, forms in STRINGS.items() if blanks(forms["en"]) != blanks(forms["zh"])] == []


def test_every_key_in_the_source_exists():
    areas = "|".join({key.split(".")[0] for key in STRINGS})
    sources = [
        path for folder in ("bot", "pipeline", "storage", "config") for path in (ROOT / folder).rglob("*.py")
    ]
    used = {
        key
        for path in sources
        for key in re.findall(rf'"((?:{areas})\.[a-z_0-9]+)"', path.read_text("utf-8"))
    }
    files = {key for key in used if key.endswith((".toml", ".opml", ".json", ".xml", ".txt", ".html", ".id"))}
    assert len(used) > 100
    assert used - files - set(STRINGS) == set()


def test_every_command_and_option_has_help_that_fits_the_menus():
    listed = [command for command in COMMANDS.values() if command.where is not Where.BUTTON]
    keys = [c.help_key for c in listed] + [c.option_help_key(option) for c in listed for option in c.options]
    assert [key for key in keys for language in LANGUAGES if not 0 < len(say(language, key)) <= 100] == []
