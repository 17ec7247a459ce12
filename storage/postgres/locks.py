"""PostgreSQL's advisory locks, which processes on any machine share. A process that dies lets go of them."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from hashlib import blake2b

from sqlalchemy import Connection, Engine, text
from sqlalchemy.exc import DBAPIError

from config.errors import DaybriefError

SERVICE = "service"

# A machine that vanishes in the middle of a write must not stop all the others for long.
_TAKE_WRITE_LOCK = text(
    "SELECT set_config('idle_in_transaction_session_timeout', '60s', true),"
    " set_config('lock_timeout', :patience, true), pg_advisory_xact_lock(:key)"
)


def take_write_lock(connection: Connection, patience_seconds: int) -> None:
    """Until the transaction ends."""
    connection.execute(_TAKE_WRITE_LOCK, {"patience": f"{patience_seconds}s", "key": _key("write")})


@contextmanager
def waiting_for(engine: Engine, name: str) -> Iterator[None]:
    with engine.execution_options(isolation_level="READ COMMITTED").begin() as connection:
        connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _key(name)})
        yield


@contextmanager
def without_service(engine: Engine) -> Iterator[None]:
    """Refuses if a service on any machine uses the database, and keeps one from starting."""
    with closing(Locks(engine)) as locks:
        if not locks.take(SERVICE):
            raise DaybriefError("upkeep.stop_first", home="PostgreSQL")
        yield


class Locks:
    """Any number of locks on one connection, taken without waiting. They are lost if it breaks."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine.execution_options(isolation_level="AUTOCOMMIT")
        self._connection: Connection | None = None
        self._held: set[str] = set()
        self._lock = threading.RLock()

    def take(self, name: str) -> bool:
        """False if it is held, be it by another thread of this process."""
        with self._lock:
            if name in self._held or not self._ask("SELECT pg_try_advisory_lock(:key)", name):
                return False
            self._held.add(name)
            return True

    def keep(self, name: str) -> bool:
        """Takes it, or makes sure that it is still ours. False if another process has it."""
        with self._lock:
            with suppress(DBAPIError):
                if name in self._held:
                    return self._ask("SELECT true", name)
            return self.take(name)

    def release(self, name: str) -> None:
        with self._lock, suppress(DBAPIError):
            if name in self._held:
                self._held.remove(name)
                self._ask("SELECT pg_advisory_unlock(:key)", name)

    def close(self) -> None:
        with self._lock:
            self._held.clear()
            if connection := self._connection:
                self._connection = None
                connection.invalidate()  # In the pool it would keep its locks.
                connection.close()

    def _ask(self, query: str, name: str) -> bool:
        self._connection = self._connection or self._engine.connect()
        try:
            return bool(self._connection.scalar(text(query), {"key": _key(name)}))
        except DBAPIError:
            self.close()
            raise


def _key(name: str) -> int:
    return int.from_bytes(blake2b(f"daybrief {name}".encode(), digest_size=8).digest(), signed=True)
