"""The channels of the Discord stand-in, and the shapes in which Discord describes things."""

import itertools
import time
from datetime import UTC, datetime

from tests.support.stand_ins.chat_server import Place, Window
from tests.support.stand_ins.discord_markup import EPHEMERAL, Refusal, read_message

GUILD, ADMIN_ROLE = "800000000000000001", "800000000000000002"
BOT = {"id": "900000000000000001", "username": "Daybrief", "discriminator": "0", "avatar": None, "bot": True}
SEND_MESSAGES, EMBED_LINKS, ATTACH_FILES, READ_HISTORY = 1 << 11, 1 << 14, 1 << 15, 1 << 16
serials = itertools.count()


def snowflake():
    """An id holds its time of birth, by which an interaction's 15 minutes are counted."""
    return (int(time.time() * 1000) - 1420070400000) << 22 | next(serials) % (1 << 22)


def user_json(id):
    return {"id": str(id), "username": f"User {id}", "discriminator": "0", "avatar": None}


def member_json(user, admin):
    return {
        "user": user,
        "roles": [ADMIN_ROLE] if admin else [],
        "joined_at": "2026-01-01T00:00:00+00:00",
        "flags": 0,
    }


class Channel(Place):
    def __init__(self, server, name="", kind=0, recipient=None, parent=None, id=None):
        super().__init__()
        self.server, self.name, self.recipient, self.parent = server, name, recipient, parent
        self.kind = 1 if recipient else 11 if parent else kind
        self.id = id or snowflake()
        self.messages = {}
        self.refusal = None
        self.denied = 0  # the permissions that the bot lacks here
        self.announced = bool(recipient)
        self.rest()
        server.channels[self.id] = self

    def rest(self):
        """People take seconds to act and tests take none, so the flood count restarts when one acts."""
        self.window = Window(5, 5)

    async def deny(self, permissions, *, tell=True):
        """Take these from the bot, and give back any others. With `tell=False` it learns only by sending."""
        self.denied = permissions
        if tell:
            await self.server.gateway.dispatch("CHANNEL_UPDATE", self.as_json())

    def permitted(self, body, file=None):
        """What Discord keeps of a message, given the bot's permissions."""
        denied = (self.parent or self).denied
        if denied & READ_HISTORY and body.get("message_reference"):
            raise Refusal(400, 160002, "Cannot reply without permission to read message history")
        kept = body | {"embeds": []} if denied & EMBED_LINKS else body
        only_embeds = body.get("embeds") and not (kept["embeds"] or kept.get("content") or file)
        if denied & SEND_MESSAGES or only_embeds or (file and denied & ATTACH_FILES):
            raise Refusal(403, 50013, "Missing Permissions")
        return kept

    def as_json(self):
        channel = {"id": str(self.id), "type": self.kind}
        if self.recipient:
            return channel | {"recipients": [user_json(self.recipient)]}
        own = [{"id": BOT["id"], "type": 1, "allow": "0", "deny": str(self.denied)}]
        channel |= {"guild_id": GUILD, "name": self.name, "position": 0, "permission_overwrites": own}
        if self.parent:
            archive = {
                "archived": False,
                "auto_archive_duration": 60,
                "archive_timestamp": "2026-01-01T00:00:00+00:00",
            }
            channel |= {
                "parent_id": str(self.parent.id),
                "owner_id": "1",
                "message_count": 0,
                "member_count": 1,
            }
            channel["thread_metadata"] = archive
        return channel

    def record(self, id, author, **content):
        message = {"id": str(id), "channel_id": str(self.id), "author": author, "type": 0, "content": ""}
        message |= {"timestamp": datetime.now(UTC).isoformat(), "edited_timestamp": None}
        message |= dict.fromkeys(["tts", "pinned", "mention_everyone"], False)
        message |= {name: [] for name in ["mentions", "mention_roles", "attachments", "embeds"]}
        self.messages[id] = message | content
        return self.messages[id]

    def post(self, shown, by_interaction=False):
        self.show(shown)
        content = {
            name: shown.request[name]
            for name in ("content", "embeds", "components")
            if shown.request.get(name)
        }
        content |= {"webhook_id": BOT["id"]} if by_interaction else {}
        return self.record(shown.id, BOT, flags=EPHEMERAL if shown.only_for else 0, **content)

    def edit(self, id, body):
        old = self.shown[id]
        shown = read_message(id, old.request | body, old.file)
        shown.only_for, shown.silent = old.only_for, old.silent
        return self.post(shown, by_interaction="webhook_id" in self.messages[id])
