"""The chats of the Telegram stand-in, and what people do in them."""

import itertools
import re
import time

from tests.support.stand_ins.chat_server import Place, Seat, Window
from tests.support.stand_ins.telegram_markup import Refusal, automatic_entities, utf16

BOT = {"id": 7000001, "is_bot": True, "first_name": "Daybrief", "username": "daybrief_test_bot"}
ANONYMOUS = {"id": 1087968824, "is_bot": True, "first_name": "Group", "username": "GroupAnonymousBot"}
ADMIN_RIGHTS = (
    "can_be_edited can_manage_chat can_delete_messages can_manage_video_chats can_restrict_members "
    "can_promote_members can_change_info can_invite_users can_post_messages "
    "can_post_stories can_edit_stories can_delete_stories"
)
serials = itertools.count(9000)


def user_json(id, language="en"):
    return (
        BOT
        if id == BOT["id"]
        else {"id": id, "is_bot": False, "first_name": f"User {id}", "language_code": language}
    )


def member_json(user, status):
    details = {
        "creator": {"is_anonymous": False},
        "administrator": {"is_anonymous": False} | dict.fromkeys(ADMIN_RIGHTS.split(), True),
        "kicked": {"until_date": 0},
    }
    return {"status": status, "user": user} | details.get(status, {})


class Topic(Place):
    def __init__(self, id=None):
        super().__init__()
        self.id = id


class Chat:
    def __init__(self, server, id, kind, title="", forum=False):
        self.server, self.id, self.kind, self.title, self.forum = server, id, kind, title, forum
        self.username = None
        self.members = {}
        self.places = {None: Topic()}
        self.messages = {}
        self.reactions = {}  # by message and person
        self.muted = False
        self.bot_spoke = False
        self.refusal = None
        if kind == "private":
            self.refusal = Refusal(403, "Forbidden: bot can't initiate conversation with a user")
        self.next_id = itertools.count(2).__next__
        self.rest()

    def rest(self):
        """People take seconds to act and tests take none, so a chat's flood count restarts when one acts."""
        self.windows = [Window(5, 5)] + ([] if self.kind == "private" else [Window(20, 60)])
        self.flooded_until = 0

    def place(self, thread_id):
        if thread_id not in self.places:
            raise Refusal(400, "Bad Request: message thread not found")
        return self.places[thread_id]

    def as_json(self):
        chat = {"id": self.id, "type": self.kind}
        chat |= {"first_name": f"User {self.id}"} if self.kind == "private" else {"title": self.title}
        return (
            chat
            | ({"is_forum": True} if self.forum else {})
            | ({"username": self.username} if self.username else {})
        )

    def record(self, place, id, sender, **content):
        message = {"message_id": id, "date": int(time.time()), "chat": self.as_json()}
        message |= {"sender_chat": self.as_json()} if self.kind == "channel" else {"from": sender}
        if place.id:
            message |= {"message_thread_id": place.id, "is_topic_message": True}
        self.messages[id] = message | content
        return self.messages[id]

    def post(self, place, shown, entities):
        self.bot_spoke = True
        place.show(shown)
        if shown.file:
            document = {"file_id": "sent", "file_unique_id": "sent", "file_name": shown.file.name}
            return self.record(place, shown.id, BOT, document=document, caption=shown.text)
        content = {"text": shown.text, "entities": [entity.as_json(shown.text) for entity in entities]}
        if shown.buttons:
            content["reply_markup"] = shown.request["reply_markup"]
        return self.record(place, shown.id, BOT, **content)

    def reaches_bot(self, message):
        """Privacy mode: in a group, a bot that is no admin gets only what is meant for it."""
        if self.kind == "private" or self.members.get(BOT["id"]) == "administrator":
            return True
        if command := re.match(r"/\w+(?:@(\w+))?", message.get("text") or message.get("caption", "")):
            return command[1].lower() == BOT["username"] if command[1] else self.bot_spoke
        return message.get("reply_to_message", {}).get("from") == BOT


class TelegramSeat(Seat):
    def __init__(self, chat, user_id, topic=None, language="en"):
        super().__init__(chat.server, chat.places[topic], user_id)
        self.chat = chat
        self.user = user_json(user_id, language)
        self.anonymous = False  # an admin who posts in the group's name

    @property
    def address(self):
        return f"{self.chat.id}/{self.place.id}" if self.place.id else str(self.chat.id)

    def member(self, user_id, admin=False):
        """Another person's seat in the same group."""
        self.chat.members[user_id] = "administrator" if admin else "member"
        return TelegramSeat(self.chat, user_id, self.place.id)

    def topic(self, name):
        """This person's seat in a new topic of the forum."""
        id = self.chat.next_id()
        place = self.chat.places[id] = Topic(id)
        self.chat.record(place, id, self.user, forum_topic_created={"name": name, "icon_color": 7322096})
        return TelegramSeat(self.chat, self.user_id, id)

    async def say(self, text, *, answered=True):
        return await self._act(self.write(text), answered)

    async def command(self, line, *, answered=True):
        """A command picked from the menu, which in a group adds the bot's name."""
        return await self.say(self._addressed(line), answered=answered)

    async def reply(self, text, *, to=None, quote=None, answered=True):
        target = self.chat.messages[self._quoted_target(to, quote).id]
        content = {"reply_to_message": {k: v for k, v in target.items() if k != "reply_to_message"}}
        if self.chat.kind == "supergroup" and not self.place.id:
            content["message_thread_id"] = target["message_id"]
        if quote:
            position = utf16(target["text"][: target["text"].index(quote)])
            content["quote"] = {"text": quote[:1024], "position": position, "is_manual": True}
        return await self._act(self.write(text, **content), answered)

    async def press(self, label, *, on=None, answered=True):
        message, button = self._button(label, on)
        return await self._act(self.send_callback(message, button.data), answered)

    async def react(self, emoji, *, on, remove=False, answered=False):
        """A person has one reaction on a message. In a group, only a bot that is an admin hears of it."""

        async def send():
            chat = self.chat
            chat.rest()
            old = chat.reactions.get((on.id, self.user_id), [])
            new = chat.reactions[on.id, self.user_id] = [] if remove else [{"type": "emoji", "emoji": emoji}]
            change = {
                "chat": chat.as_json(),
                "message_id": on.id,
                "user": self.user,
                "date": int(time.time()),
            }
            if chat.kind == "private" or chat.members.get(BOT["id"]) == "administrator":
                self.server.push("message_reaction", change | {"old_reaction": old, "new_reaction": new})

        return await self._act(send(), answered)

    async def upload(self, name, content, *, command=None, answered=True):
        id = f"file{next(serials)}"
        self.server.files[id] = content
        document = {"file_id": id, "file_unique_id": id, "file_name": name, "file_size": len(content)}
        if command is None and self.chat.kind != "private":
            command = "/import"
        return await self._act(self.write(self._addressed(command or ""), document=document), answered)

    async def edit_last(self, text):
        message = next(m for m in reversed(self.chat.messages.values()) if m.get("from") == self.user)
        self.server.push("edited_message", message | {"text": text, "edit_date": int(time.time())})

    async def block(self, *, tell=True):
        """Block the bot, or remove it from the group. With `tell=False` it learns only by sending."""
        private = self.chat.kind == "private"
        reason = (
            "bot was blocked by the user" if private else f"bot was kicked from the {self.chat.kind} chat"
        )
        self.chat.refusal = Refusal(403, f"Forbidden: {reason}")
        if tell:
            self._change_membership("member", "kicked")

    async def unblock(self):
        self.chat.refusal = None
        self._change_membership("kicked", self.chat.members.get(BOT["id"], "member"))

    def upgrade(self, *, tell=True):
        """Turn the group into a supergroup, and return this person's seat there."""
        old, id = self.chat, self.chat.id - 1002000000000
        new = self.server.chats[id] = Chat(self.server, id, "supergroup", old.title)
        new.members = old.members
        old.refusal = Refusal(
            400, "Bad Request: group chat was upgraded to a supergroup chat", migrate_to_chat_id=id
        )
        if tell:
            self.server.push(
                "message", old.record(self.place, old.next_id(), self.user, migrate_to_chat_id=id)
            )
            self.server.push(
                "message", new.record(new.places[None], 1, self.user, migrate_from_chat_id=old.id)
            )
        return TelegramSeat(new, self.user_id)

    async def write(self, text, **content):
        chat = self.chat
        chat.rest()
        if chat.kind == "private":
            chat.refusal = None
        if text:
            entities = [entity.as_json(text) for entity in automatic_entities(text)]
            names = ("caption", "caption_entities") if "document" in content else ("text", "entities")
            content = dict(zip(names, (text, entities), strict=True)) | content
        if self.place.id:
            content.setdefault("reply_to_message", chat.messages[self.place.id])
        if self.anonymous:
            content["sender_chat"] = chat.as_json()
        message = chat.record(
            self.place, chat.next_id(), ANONYMOUS if self.anonymous else self.user, **content
        )
        if chat.reaches_bot(message):
            self.server.push("channel_post" if chat.kind == "channel" else "message", message)

    async def send_callback(self, message, data):
        self.chat.rest()
        id = str(next(serials))
        self.server.open_queries.add(id)
        query = {"id": id, "from": self.user, "chat_instance": str(self.chat.id), "data": data}
        self.server.push("callback_query", query | {"message": self.chat.messages[message.id]})

    def _addressed(self, line):
        return line if self.chat.kind == "private" else re.sub(r"^/\w+", rf"\g<0>@{BOT['username']}", line)

    def _change_membership(self, old, new):
        change = {"chat": self.chat.as_json(), "from": self.user, "date": int(time.time())}
        members = {"old_chat_member": member_json(BOT, old), "new_chat_member": member_json(BOT, new)}
        self.server.push("my_chat_member", change | members)
