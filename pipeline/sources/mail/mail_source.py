"""One sender's newsletters as a source. Its cursor is the folder's version and the last UID read."""

from imap_tools.message import MailMessage

from config.errors import DaybriefError
from config.settings import Settings
from pipeline.extract.plain_text import one_line
from pipeline.extract.process_pool import DocumentPool
from pipeline.http.errors import Stopped
from pipeline.sources.feed_address import FeedAddress
from pipeline.sources.item import Item
from pipeline.sources.mail.mailbox import open_folder
from pipeline.sources.mail.newsletter import read_newsletter, subject_only
from pipeline.sources.source import Cursor, Reading, Visit
from storage.tables.feeds import FeedKind

MESSAGES_A_POLL = 200


class MailSource:
    def __init__(self, settings: Settings, workers: DocumentPool) -> None:
        self._settings = settings
        self._workers = workers

    def read(self, visit: Visit, address: FeedAddress, kind: FeedKind, cursor: Cursor | None) -> Reading:
        """A renumbered folder is read afresh. Items are known by their Message-ID, so none is new twice."""
        items, name = [], ""
        with open_folder(self._settings) as folder:
            after = int(cursor.position) if cursor and cursor.version == folder.version else None
            uids = [] if after == folder.last_uid else folder.uids(address.sender, after)
            for sender, headers in folder.newsletters(uids[:MESSAGES_A_POLL]):
                if sender.address == address.sender:
                    items.append(self._item(headers, folder.whole(headers)))
                    name = sender.name
        last = uids[MESSAGES_A_POLL - 1] if len(uids) > MESSAGES_A_POLL else folder.last_uid
        listed = items[::-1] if items or cursor is None else None
        return Reading(address, kind, Cursor(folder.version, str(last)), one_line(name), listed)

    def _item(self, headers: MailMessage, whole: MailMessage | None) -> Item:
        """One message that cannot be read must not hold up those after it."""
        try:
            if whole:
                return self._workers.run(read_newsletter, whole)
        except Stopped:
            raise
        except DaybriefError:
            pass
        return subject_only(headers)
