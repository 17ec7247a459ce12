"""Stores a small home of this release, which every later one must open.

python -m tests.pipeline.upkeep.store_home

Run it once for each release, after the last change to the tables. Never remake an older release's.
"""

import json
import os
import zipfile
from contextlib import closing
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import time_machine

from tests.conftest import CommandLine
from tests.support.stand_ins.sites import Sites

HOMES = Path(__file__).parent / "homes"
MADE_AT = datetime(2027, 1, 3, 9, tzinfo=UTC)


def store(home, daybrief, sites):
    home.mkdir(mode=0o700)
    (home / "settings.toml").write_text('allow_private_hosts = true\nreranker_model = "off"\n')
    daybrief("add", *sites.samples())
    for step in ("fetch", "index", "mute zeppelins", "follow bridge", "settings length 4"):
        daybrief(*step.split())
    sent = daybrief.json("brief")["stories"]
    daybrief("save", "1")
    daybrief("merge", "3", "4")
    expected = {
        "made_at": MADE_AT.isoformat(),
        "feeds": [feed["url"] for feed in daybrief.json("feeds")],
        "articles": {a["url"]: [a["title"], a["text"]] for a in daybrief.json("articles")},
        "sent": [story["articles"] for story in sent],
    }
    daybrief("tidy")
    HOMES.mkdir(exist_ok=True)
    with zipfile.ZipFile(path := HOMES / f"{version('daybrief')}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("expected.json", json.dumps(expected, ensure_ascii=False))
        for file in sorted(home.rglob("*")):
            if file.is_file() and file.suffix not in (".lock", ".log"):
                archive.write(file, file.relative_to(home))
    return path


if __name__ == "__main__":
    for name in [name for name in os.environ if name.startswith("DAYBRIEF_")]:
        del os.environ[name]
    with TemporaryDirectory() as folder, closing(Sites()) as web, time_machine.travel(MADE_AT):
        os.environ["DAYBRIEF_HOME"] = f"{folder}/home"
        print(store(Path(folder, "home"), CommandLine(), web))
