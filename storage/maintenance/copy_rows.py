"""Copies every row from one database to another of the same revision, between SQLite and PostgreSQL."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, MetaData, Table, bindparam, text

from storage.indexes import fulltext

_ROWS_A_BATCH = 500


def is_plain_table(name: str | None) -> bool:
    """Ours, and made by a migration. Full text has a form of its own in each database, and is refilled."""
    return not (name or "").startswith((fulltext.TABLE, "alembic_", "procrastinate_", "sqlite_"))


def copy_rows(source: Connection, target: Connection) -> None:
    """Replaces what `target` holds, within the caller's transactions."""
    originals = {table.name: table for table in _tables(source)}
    tables = [table for table in _tables(target) if table.name in originals]
    for table in reversed(tables):
        target.execute(table.delete())
    for table in tables:
        _copy_table(source, originals[table.name], target, table)
    _set_counters(target, _counters(source))


def _tables(connection: Connection) -> list[Table]:
    """As the database has them, parents first: it may be of an older revision than the code."""
    found = MetaData()
    found.reflect(connection, only=lambda name, _: is_plain_table(name))
    return found.sorted_tables


def _copy_table(source: Connection, original: Table, target: Connection, table: Table) -> None:
    # A row may name a later row of its own table, so such columns are filled in last.
    inward = [key.parent.name for key in table.foreign_keys if key.column.table is table]
    links: list[dict[str, Any]] = []
    rows = source.execute(original.select().execution_options(yield_per=_ROWS_A_BATCH)).mappings()
    for batch in rows.partitions():
        values = [{name: _in_utc(value) for name, value in row.items()} for row in batch]
        links += [{"row": v["id"]} | {n: v[n] for n in inward} for v in values if any(map(v.get, inward))]
        target.execute(table.insert(), [value | dict.fromkeys(inward) for value in values])
    if links:
        target.execute(table.update().where(table.c.id == bindparam("row")), links)


def _in_utc(value: object) -> object:
    """SQLite keeps UTC with no offset, and PostgreSQL answers in its session's zone."""
    if not isinstance(value, datetime):
        return value
    return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


def _counters(connection: Connection) -> dict[str, int]:
    """The last id that each table gave out. The ledger names deleted articles, so none may be used again."""
    counters = {}
    for table in _tables(connection):
        if "id" in table.c:
            given = (
                "SELECT seq FROM sqlite_sequence WHERE name = :table"
                if connection.dialect.name == "sqlite"
                else "SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, 'id'))"
            )
            highest = connection.scalar(
                table.select().with_only_columns(table.c.id).order_by(table.c.id.desc()).limit(1)
            )
            counters[table.name] = max(
                connection.scalar(text(given), {"table": table.name}) or 0, highest or 0
            )
    return counters


def _set_counters(connection: Connection, counters: Mapping[str, int]) -> None:
    statements = (
        [
            "DELETE FROM sqlite_sequence WHERE name = :table",
            "INSERT INTO sqlite_sequence VALUES (:table, :last)",
        ]
        if connection.dialect.name == "sqlite"
        else ["SELECT setval(pg_get_serial_sequence(:table, 'id'), greatest(:last, 1), :last > 0)"]
    )
    for table, last in counters.items():
        for statement in statements:
            connection.execute(text(statement), {"table": table, "last": last})
