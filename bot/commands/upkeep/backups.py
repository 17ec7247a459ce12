"""`daybrief backup` and `daybrief restore`."""

from itertools import count
from pathlib import Path

from bot.commands.spec import Invocation
from bot.commands.upkeep.exclusive import exclusive_access
from bot.messages.message import Message
from config.errors import DaybriefError
from config.home import SETTINGS_FILE, home_folder
from config.settings import Settings
from config.settings_file import environment_settings, load_settings
from config.strings import machine_language, say
from pipeline.app import App
from pipeline.upkeep.fulltext_repair import repair_fulltext
from storage.maintenance.backup import backups_folder, draft_folder, engine_for, holds_data, write_backup
from storage.maintenance.restore import install, keep_present, no_service_elsewhere, unpack
from storage.tables.row import utc_now


def backup(typed: Invocation) -> Message:
    """It does not open the home, so it works beside the service and never migrates."""
    settings = load_settings()
    if not holds_data(settings):
        raise DaybriefError("upkeep.nothing_to_back_up", home=settings.home)
    path = _typed_path(typed) or backups_folder(settings.home)
    if path.is_dir() or " ".join(typed.words).endswith("/"):
        path /= f"{_unused_name(path, 'daybrief')}.zip"
    if path.exists():
        raise DaybriefError("upkeep.backup_exists", path=path)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with engine_for(settings) as engine:
        write_backup(engine, settings.home, path)
    size = path.stat().st_size
    text = say(machine_language(), "upkeep.backed_up", path=path, size=size / 1e6)
    return Message.of(text, data={"path": str(path), "bytes": size})


def restore(typed: Invocation) -> Message:
    if not (path := _typed_path(typed)):
        raise DaybriefError("upkeep.restore_what")
    home = home_folder()
    with exclusive_access(home), draft_folder(home) as folder:
        unpack(path, folder)
        settings = _usable_settings(home, folder)
        with no_service_elsewhere(settings):
            kept = keep_present(settings, _unused_name(backups_folder(home), "before-restore"))
            install(folder, settings)
        lines = [say(machine_language(), "upkeep.restored", path=path), *_install_settings(folder, settings)]
        if kept:
            lines.append(say(machine_language(), "upkeep.kept_present", path=kept))
        _refill_indexes(settings)
    return Message.of("\n".join(lines), data={"restored": str(path), "previous": kept and str(kept)})


def _usable_settings(home: Path, unpacked: Path) -> Settings:
    """A ruined settings file is one reason to restore, if the backup has one to take its place."""
    try:
        return load_settings(home)
    except DaybriefError:
        if not (unpacked / SETTINGS_FILE).exists():
            raise
        return environment_settings(home)


def _install_settings(unpacked: Path, present: Settings) -> list[str]:
    """They are only put aside if they would not load, or would lead away from the restored data."""
    if not (file := unpacked / SETTINGS_FILE).exists():
        return []
    try:
        theirs = load_settings(unpacked)
        fit = (theirs.database_url, theirs.chroma_url) == (present.database_url, present.chroma_url)
    except DaybriefError:
        fit = False
    path = file.replace(present.home / (SETTINGS_FILE if fit else f"restored-{SETTINGS_FILE}"))
    return [
        say(machine_language(), "upkeep.settings_restored" if fit else "upkeep.settings_aside", path=path)
    ]


def _refill_indexes(settings: Settings) -> None:
    """Vectors need the model, so they are left to the next fetch."""
    with App(settings) as app:
        app.vectors.reset()
        repair_fulltext(app.db, app.stopping, thorough=True)


def _typed_path(typed: Invocation) -> Path | None:
    """A name with spaces may have been typed without quotes."""
    return Path(" ".join(typed.words)).expanduser().absolute() if any(typed.words) else None


def _unused_name(folder: Path, kind: str) -> str:
    names = (f"{kind}-{utc_now():%Y%m%d-%H%M%S}{f'-{n}' if n else ''}" for n in count())
    return next(name for name in names if not any((folder / (name + end)).exists() for end in ("", ".zip")))
