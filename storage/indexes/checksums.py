"""Checksums that show damage in cached files. A model's take about 30 ms, once in each process."""

import json
import zlib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from zipfile import ZipFile

Checksums = dict[str, str]  # By file name.

_CHUNK = 1 << 20
_UNREADABLE = "unreadable"


def of(files: Iterable[Path]) -> Checksums:
    """A file is read again only once it has been written to or replaced."""
    found = {}
    for file in files:
        try:
            stat = file.stat()
            found[file.name] = _crc(file, (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
        except Exception:  # A damaged archive raises errors of half a dozen kinds.
            found[file.name] = _UNREADABLE
    return found


def save(record: Path, checksums: Checksums) -> None:
    record.write_text(json.dumps(checksums), "utf-8")


def load(record: Path) -> Checksums | None:
    try:
        saved: Checksums = json.loads(record.read_bytes())
    except (OSError, ValueError):
        return None
    return saved


@lru_cache(maxsize=64)
def _crc(file: Path, _version: tuple[int, ...]) -> str:
    crc = 0
    if file.suffix == ".npz":  # By its contents: an archive's headers differ between systems.
        with ZipFile(file) as archive:
            for name in sorted(archive.namelist()):
                crc = zlib.crc32(archive.read(name), crc)
    else:
        with file.open("rb") as stream:
            while chunk := stream.read(_CHUNK):
                crc = zlib.crc32(chunk, crc)
    return f"{crc:08x}"
