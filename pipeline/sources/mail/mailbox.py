"""The owner's IMAP folder, opened read-only over verified TLS."""

import imaplib
import re
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta

import httpx
from imap_tools.errors import (
    ImapToolsError,
    MailboxFolderSelectError,
    MailboxFolderStatusError,
    MailboxLoginError,
)
from imap_tools.mailbox import BaseMailBox, MailBox, MailBoxStartTls
from imap_tools.message import MailMessage
from imap_tools.query import AND

from config.errors import DaybriefError
from config.settings import Settings
from pipeline.http.errors import FetchError, TransientError
from pipeline.text.hashing import digest
from storage.tables.row import utc_now

RECENT_DAYS = 30
MOST_HEADERS = 1000  # Read to list the senders.
LARGEST_MESSAGE = 8_000_000
_TIMEOUT_SECONDS = 20
_HEADERS_A_REQUEST = 100
_ADDRESS = re.compile(r"[a-z\d_+=.'-]{1,128}@[a-z\d.-]{1,253}")


@dataclass(frozen=True)
class MailSender:
    address: str
    name: str


class Folder:
    def __init__(self, box: BaseMailBox, name: str, account: str) -> None:
        status = box.folder.status(name, ("UIDVALIDITY", "UIDNEXT"))
        box.folder.set(name, readonly=True)
        self._box = box
        # UIDs mean something only for as long as this stays the same.
        self.version = digest(account, name, status["UIDVALIDITY"])
        self.last_uid = status["UIDNEXT"] - 1

    def uids(self, sender: str | None = None, after: int | None = None) -> list[int]:
        """Oldest first: those after a UID, or else the recent ones. The server may match a sender loosely."""
        since = (utc_now() - timedelta(days=RECENT_DAYS)).date()
        query = (
            AND(from_=sender, date_gte=since) if after is None else AND(from_=sender, uid=f"{after + 1}:*")
        )
        return sorted(uid for uid in map(int, self._box.uids(query)) if (after or 0) < uid <= self.last_uid)

    def newsletters(self, uids: Sequence[int]) -> Iterator[tuple[MailSender, MailMessage]]:
        """The headers of those sent to a list, which letters, receipts and sign-in codes are not."""
        wanted = [str(uid) for uid in uids]
        if not wanted:
            return
        for mail in self._box.fetch(
            uid_list=wanted, mark_seen=False, headers_only=True, bulk=_HEADERS_A_REQUEST
        ):
            is_to_list = "list-unsubscribe" in mail.headers or "list-id" in mail.headers
            if is_to_list and (sender := mail.from_values) and _ADDRESS.fullmatch(sender.email.lower()):
                yield MailSender(sender.email.lower(), sender.name), mail

    def whole(self, headers: MailMessage) -> MailMessage | None:
        """None if it is too large, or has just been deleted."""
        if headers.size_rfc822 > LARGEST_MESSAGE or not headers.uid:
            return None
        return next(self._box.fetch(uid_list=[headers.uid], mark_seen=False), None)


def recent_senders(settings: Settings) -> list[MailSender]:
    """Each once, the latest to write first."""
    with open_folder(settings) as folder:
        senders = [sender for sender, _ in folder.newsletters(folder.uids()[-MOST_HEADERS:])]
    latest: dict[str, MailSender] = {}
    for sender in reversed(senders):
        latest.setdefault(sender.address, sender)
    return list(latest.values())


@contextmanager
def open_folder(settings: Settings) -> Iterator[Folder]:
    """Errors can reach a group, so they quote neither the account nor what the server said."""
    host, user, secret = settings.imap_host, settings.imap_user, settings.imap_password
    if not (host and user and secret):
        raise DaybriefError("mail.not_set_up")
    password, tls = secret.get_secret_value(), _tls(settings)
    try:
        box: BaseMailBox = (
            MailBoxStartTls(host, settings.imap_port or 143, _TIMEOUT_SECONDS, ssl_context=tls)
            if settings.imap_starttls
            else MailBox(host, settings.imap_port or 993, _TIMEOUT_SECONDS, ssl_context=tls)
        )
        try:
            _log_in(box, user, password)
            yield Folder(box, settings.imap_folder, f"{user}@{host}")
            with suppress(OSError, imaplib.IMAP4.error, ImapToolsError):
                box.logout()
        finally:
            with suppress(OSError):
                box.client.shutdown()
    except (MailboxFolderStatusError, MailboxFolderSelectError):
        raise FetchError("mail.no_folder") from None
    except ssl.SSLCertVerificationError:
        raise FetchError("mail.bad_certificate") from None
    except ssl.SSLError:
        raise FetchError("mail.no_tls") from None
    except (OSError, UnicodeError):
        raise TransientError("mail.unreachable") from None
    except (imaplib.IMAP4.error, ImapToolsError):
        raise TransientError("mail.broke_off") from None


def _log_in(box: BaseMailBox, user: str, password: str) -> None:
    is_plain = (user + password).isascii() and (user + password).isprintable()
    try:
        (box.login if is_plain else box.login_utf8)(user, password, initial_folder=None)
    except imaplib.IMAP4.abort:
        raise
    except (MailboxLoginError, imaplib.IMAP4.error):
        # As with a web feed's 401, polls slow down and the chats are told.
        raise FetchError("mail.refused", status=401) from None


def _tls(settings: Settings) -> ssl.SSLContext:
    context = httpx.create_ssl_context()
    if settings.imap_ca_file:
        try:
            context.load_verify_locations(settings.imap_ca_file)
        except OSError:
            raise DaybriefError("mail.bad_ca_file") from None
    return context
