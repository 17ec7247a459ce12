"""Owners, admins and invitations."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import datetime

from sqlmodel import Session, col, delete, select

from storage.database import insert_new
from storage.tables.chats import Admin, Invite, Owner


def paired_owners(session: Session) -> Sequence[str]:
    return session.exec(select(Owner.person)).all()


def add_owner(session: Session, person: str) -> None:
    insert_new(session, Owner, [{"person": person}])


def remove_owner(session: Session, person: str) -> None:
    session.exec(delete(Owner).where(col(Owner.person) == person))


def set_admin(session: Session, chat_id: int, person: str, runs_it: bool) -> None:
    if runs_it:
        insert_new(session, Admin, [{"chat_id": chat_id, "person": person}])
    else:
        session.exec(delete(Admin).where(col(Admin.chat_id) == chat_id, col(Admin.person) == person))


def new_invite(session: Session, expires_at: datetime, owner_on: str = "") -> str:
    """Returns the code. Only its digest is kept, so a backup gives no way in."""
    if owner_on:
        session.exec(delete(Invite).where(col(Invite.owner_on) == owner_on))
    code = secrets.token_hex(12)
    session.add(Invite(digest=_digest(code), owner_on=owner_on, expires_at=expires_at))
    return code


def find_invite(session: Session, code: str, platform: str, now: datetime) -> Invite | None:
    invite = session.get(Invite, _digest(code))
    return invite if invite and invite.expires_at > now and invite.owner_on in ("", platform) else None


def open_invites(session: Session, now: datetime) -> int:
    return len(session.exec(select(Invite.digest).where(Invite.expires_at > now)).all())


def withdraw_invites(session: Session) -> None:
    session.exec(delete(Invite))


def _digest(code: str) -> str:
    return hashlib.sha256(code.strip().lower().encode(errors="replace")).hexdigest()
