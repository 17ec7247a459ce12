"""A PostgreSQL database of the first release is upgraded in place."""

import json
import zipfile
from datetime import datetime

from sqlalchemy import create_engine, make_url

from storage.maintenance.copy_rows import copy_rows
from storage.migrations import changing_tables, upgrade
from tests.pipeline.upkeep.store_home import HOMES


def test_the_first_releases_rows_survive_every_migration(empty_servers, daybrief, clock, tmp_path):
    with zipfile.ZipFile(HOMES / "0.1.0.zip") as archive:
        stored = create_engine(f"sqlite:///{archive.extract('daybrief.db', tmp_path / 'stored')}")
        expected = json.loads(archive.read("expected.json"))
    server = create_engine(make_url(empty_servers["database_url"]).set(drivername="postgresql+psycopg"))
    with stored.connect() as source, changing_tables(server) as target:
        upgrade(target, "0001")
        copy_rows(source, target)
    stored.dispose()
    server.dispose()
    clock.move_to(datetime.fromisoformat(expected["made_at"]))
    clock.shift(3600)

    assert {a["url"]: [a["title"], a["text"]] for a in daybrief.json("articles")} == expected["articles"]
    [save] = daybrief.json("save")
    assert save["url"] in save["articles"]
    assert [vote["kind"] for vote in daybrief.json("votes")] == ["save"]
    stories = daybrief.json("brief", "--limit", "50")["stories"]
    briefed = {url for story in stories for url in story["articles"]}
    assert briefed.isdisjoint(url for urls in expected["sent"] for url in urls)
