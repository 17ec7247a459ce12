"""A read-only file of words and their translations, looked up on disk so that it costs no memory."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path


def write(path: Path, rows: Iterable[tuple[str, str]]) -> None:
    """The file appears whole or not at all."""
    partial = path.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    with closing(sqlite3.connect(partial)) as connection, connection:
        connection.execute("CREATE TABLE glossary (word TEXT PRIMARY KEY, translations TEXT) WITHOUT ROWID")
        connection.executemany("INSERT INTO glossary VALUES (?, ?)", rows)
    partial.replace(path)


def look_up(path: Path, word: str) -> str:
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as connection:
        row = connection.execute("SELECT translations FROM glossary WHERE word = ?", (word,)).fetchone()
    return str(row[0]) if row else ""
