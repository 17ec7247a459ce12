"""The starter packs: OPML files that come with Daybrief."""

import re
from pathlib import Path

import config
from bot.commands.chats.preferences import LANGUAGE_NAMES
from bot.commands.chats.typed_values import tidy
from bot.commands.request import Request

_FOLDER = Path(config.__file__).parent / "packs"


def all_packs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_FOLDER.glob("*.opml"))}


def pack_named(word: str, language: str) -> Path | None:
    """Such as "tech-zh", or "tech" for the one in the chat's language."""
    name, packs = re.sub(r"[_－]", "-", word.lower()), all_packs()
    return packs.get(name) or packs.get(f"{name}-{language}")


def pack_label(request: Request, name: str) -> str:
    topic, _, language = name.partition("-")
    return f"{request.say(f'chats.pack_{topic}')} · {LANGUAGE_NAMES[language]}"


def suggest(request: Request) -> list[tuple[str, str]]:
    typed = tidy(request.text)
    labels = {name: pack_label(request, name) for name in all_packs()}
    return [(label, name) for name, label in labels.items() if name.startswith(typed) or typed in tidy(label)]
