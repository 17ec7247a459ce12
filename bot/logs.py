"""Logging: short lines, a bounded file, and no secrets."""

import logging
import re
from logging.handlers import RotatingFileHandler

from config.errors import DaybriefError
from config.settings import Settings
from storage.database import explain_failure

log = logging.getLogger(__name__)

LOG_FILE = "daybrief.log"
_URL = re.compile(r"""\b[a-z][a-z0-9+]{1,20}://[^\s'"<>]+""", re.IGNORECASE)
_ORIGIN = re.compile(r"([^:]+://)(?:[^/?#]*@)?([^/?#]*)(.+)?")


class _RedactingFormatter(logging.Formatter):
    """Any part of a URL after its host may be a secret, so libraries' lines and tracebacks lose it."""

    def __init__(self, layout: str, secrets: list[str]) -> None:
        super().__init__(layout, "%Y-%m-%d %H:%M:%S")
        self._secrets = [secret for secret in secrets if len(secret) > 3]

    def format(self, record: logging.LogRecord) -> str:
        line = super().format(record)
        for secret in self._secrets:
            line = line.replace(secret, "[hidden]")
        line = _URL.sub(lambda url: _ORIGIN.sub(lambda m: m[1] + m[2] + ("/…" if m[3] else ""), url[0]), line)
        return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", line)


def start_logging(settings: Settings, *, service: bool) -> None:
    """A service logs to standard error and the file. A command keeps tracebacks off the screen."""
    file = RotatingFileHandler(
        settings.home / LOG_FILE, maxBytes=2_000_000, backupCount=2, encoding="utf-8", delay=True
    )
    handlers: list[logging.Handler] = [file, logging.StreamHandler()] if service else [file]
    for handler in handlers:
        handler.setFormatter(_RedactingFormatter("%(asctime)s %(levelname)s %(message)s", settings.secrets()))
    logging.basicConfig(level=logging.WARNING, handlers=handlers, force=True)
    logging.captureWarnings(True)
    # When the file cannot be written, as on a full disk, Python would print the record with its secrets.
    logging.raiseExceptions = False
    for ours in ("bot", "pipeline", "storage"):
        logging.getLogger(ours).setLevel(logging.INFO)
    # It warns of every tick that finds the last one still at work.
    logging.getLogger("apscheduler").setLevel(logging.ERROR)


def log_failure(what: str, error: Exception) -> None:
    """A full disk or a lost database gets one line, since it comes again at every tick."""
    known = error if isinstance(error, DaybriefError) else explain_failure(error)
    log.error("%s: %s", what, known or error, exc_info=None if known else error)
