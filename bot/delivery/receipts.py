"""What is stored of a message: its parts while they wait, then its receipts and its subjects."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlmodel import Session

from bot.messages.message import Message, Subject
from bot.messages.payloads import dump_message, load_message
from bot.messages.platform import Sent
from storage.queries.messaging import destinations, messages
from storage.queries.reader import ledger
from storage.queries.reader.receipt import Receipt
from storage.tables.messages import Outgoing, Progress
from storage.tables.row import utc_now


def has_receipts(message: Message) -> bool:
    return any(block.receipts for block in message.blocks)


def has_subjects(message: Message) -> bool:
    return any(block.subject for block in message.blocks)


def queue(
    session: Session,
    chat_id: int,
    parts: Sequence[Message],
    origin: Mapping[str, str],
    destination_id: int | None = None,
) -> list[Outgoing]:
    batch = secrets.token_hex(8)
    rows = [
        Outgoing(
            chat_id=chat_id,
            destination_id=destination_id,
            batch=batch,
            part=number,
            payload=dump_message(part),
            origin=dict(origin),
            has_receipts=has_receipts(part),
            askable=part.askable,
            numbered=any(b.subject and b.subject.number and b.subject.story_id for b in part.blocks),
        )
        for number, part in enumerate(parts)
    ]
    session.add_all(rows)
    session.flush()
    return rows


def accepted(session: Session, row: Outgoing, part: Message, sent: Sent) -> None:
    """The platform took this part: only now does the ledger learn of it."""
    receipts = [receipt for block in part.blocks for receipt in block.receipts]
    if row.destination_id:
        # Trouble that a later part did not itself meet is that of a lost part, and stays on show.
        mended = {"trouble": ""} if row.part == 0 or row.attempts > 1 else {}
        destinations.change(session, row.destination_id, sent_at=utc_now(), **mended)
        receipts = _take_from_copies(session, row, receipts)
    if receipts:
        ledger.record(session, row.chat_id, receipts, sent.url, utc_now())
    about = [replace(block, receipts=[], buttons=[]) for block in part.blocks if block.subject]
    payload = dump_message(Message(about))
    messages.change(session, row, progress=Progress.SENT, platform_id=sent.id, payload=payload, origin={})


def _take_from_copies(session: Session, row: Outgoing, receipts: list[Receipt]) -> list[Receipt]:
    """Those that no other destination accepted first. Copies that still wait then hold up no briefing."""
    unrecorded: list[Receipt] = []
    for waiting in messages.unsent_news(session, row.chat_id) if receipts else ():
        copy = load_message(waiting.payload)
        if waiting.id == row.id:
            unrecorded = [receipt for block in copy.blocks for receipt in block.receipts]
            continue
        for block in copy.blocks:
            block.receipts = [receipt for receipt in block.receipts if receipt not in receipts]
        messages.change(session, waiting, payload=dump_message(copy), has_receipts=has_receipts(copy))
    return unrecorded


def subjects_of(session: Session, chat_id: int, platform_id: str) -> list[Subject]:
    """What a message is about. A part that shows no story stands for the whole message."""
    row = messages.sent_as(session, chat_id, platform_id)
    return (_subjects([row]) or _subjects(messages.sent_with(session, row))) if row else []


def latest_subjects(session: Session, chat_id: int) -> list[Subject]:
    row = messages.last_askable(session, chat_id)
    return _subjects(messages.sent_with(session, row)) if row else []


def latest_numbered(session: Session, chat_id: int) -> list[Subject]:
    """Of the last message that numbered its stories."""
    row = messages.last_numbered(session, chat_id)
    return _subjects(messages.sent_with(session, row)) if row else []


def recent_subjects(session: Session, chat_id: int, parts: int) -> list[Subject]:
    """Of the last few parts of briefings and answers."""
    return _subjects(messages.recent_askable(session, chat_id, parts))


def _subjects(rows: Sequence[Outgoing]) -> list[Subject]:
    blocks = (block for row in rows if row.payload for block in load_message(row.payload).blocks)
    return [replace(block.subject, text=block.text()) for block in blocks if block.subject]
