"""Opens a home's database for use, in the current format."""

import time
from functools import partial

from config.settings import Settings
from storage.database import Database
from storage.indexes import fulltext
from storage.maintenance.backup import back_up_before_upgrade
from storage.migrations import migrate
from storage.postgres import host_pauses


def open_database(settings: Settings) -> Database:
    db = Database(settings)
    migrate(db.writer, partial(back_up_before_upgrade, db.writer, settings.home))
    with db.read() if db.embedded else db.write() as session:
        fulltext.create(session.connection())
        if not db.embedded:
            host_pauses.create(session.connection())
            host_pauses.forget_past(session.connection(), time.time())
        session.commit()
    return db
