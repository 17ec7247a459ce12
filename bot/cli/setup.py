"""`daybrief setup`: asks for tokens and models, checks each, and saves those that work."""

import getpass
import sys
from collections.abc import Callable
from functools import partial

from bot.channels.registry import check_token
from bot.channels.terminal.rendering import plain
from bot.commands.spec import Invocation
from config.errors import DaybriefError
from config.home import SETTINGS_FILE
from config.settings import PLATFORMS, Settings
from config.settings_file import check_settings, load_settings, save_settings
from config.strings import say
from pipeline.llm.status import check_models
from pipeline.models.embedder import prepare_embedding_model

Check = Callable[[Settings], str]  # Returns what it found, or raises DaybriefError.


def setup(_: Invocation) -> None:
    settings = load_settings()
    print(say("en", "cli.setup_intro", path=settings.home / SETTINGS_FILE))
    steps: list[tuple[str, list[str], Check]] = [
        *((f"cli.setup_{name}", [switch], partial(check_token, name)) for name, switch in PLATFORMS.items()),
        ("models.setup_offer", ["local_url", "local_model"], _model_check("local")),
        ("cli.setup_cloud", ["cloud_api_key"], _model_check("cloud")),
    ]
    for explanation, names, check in steps:
        print("\n" + say("en", explanation))
        settings = _step(settings, names, check)
    prepare_embedding_model(settings)
    print("\n" + say("en", "cli.setup_done"))


def _step(settings: Settings, names: list[str], check: Check) -> Settings:
    """Asks until the answer works or is left empty. A value that is already set is checked too."""
    while True:
        typed = {names[0]: _ask(settings, names[0])}
        if typed[names[0]]:
            typed |= {name: _ask(settings, name) for name in names[1:]}
        elif not getattr(settings, names[0]):
            return settings
        changes = {name: value for name, value in typed.items() if value}
        try:
            changed = check_settings(dict(settings) | changes)
            print(plain(say("en", "cli.setup_works", found=check(changed))))
        except DaybriefError as error:
            print(plain(str(error)))
            if not changes:
                return settings
        else:
            if changes:
                save_settings(settings.home, changes)
            return changed


def _ask(settings: Settings, name: str) -> str:
    wanted = say("en", f"cli.setup_{name.rpartition('_')[2]}")
    prompt = say("en", "cli.setup_keep" if getattr(settings, name) else "cli.setup_skip", name=wanted)
    hidden = name.endswith(("token", "key")) and sys.stdin.isatty()
    try:
        return (getpass.getpass(prompt) if hidden else input(prompt)).strip().strip("\"'")
    except EOFError:
        return ""


def _model_check(place: str) -> Check:
    def check(settings: Settings) -> str:
        checks = [each for each in check_models(settings) if each.place == place]
        if problem := next((each.problem for each in checks if each.problem), None):
            raise problem
        return ", ".join(each.model for each in checks)

    return check
