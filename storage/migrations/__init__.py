"""Brings a database to the current format. Revisions are numbered: 0001, 0002, ..."""

from pathlib import Path

from sqlalchemy import Connection, Engine, inspect, text

import storage.tables  # noqa: F401
from config.errors import DaybriefError

FOLDER = Path(__file__).parent


def migrate(engine: Engine, home: Path) -> None:
    with engine.execution_options(writes=False).connect() as connection:
        found = stored_revision(connection)
    if found == latest_revision():
        return
    if found > latest_revision():
        raise DaybriefError("settings.newer_database", revision=found)

    # Alembic is slow to import, and most starts do not need it.
    from alembic import command
    from alembic.config import Config

    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
        command.upgrade(config, "head")


def latest_revision() -> str:
    return max(path.name[:4] for path in (FOLDER / "versions").glob("[0-9]*.py"))


def stored_revision(connection: Connection) -> str:
    if not inspect(connection).has_table("alembic_version"):
        return ""
    return connection.scalar(text("SELECT version_num FROM alembic_version")) or ""
