"""A loopback Bot API server that holds a bot to Telegram's rules. People act through `TelegramSeat`."""

import asyncio
import contextlib
import json
import math
import re
import time

from aiohttp import web

from tests.support.screen import File
from tests.support.stand_ins import specs
from tests.support.stand_ins.chat_server import ChatServer, Window, until
from tests.support.stand_ins.telegram_chats import BOT, Chat, TelegramSeat, member_json, user_json
from tests.support.stand_ins.telegram_markup import BrokenRule, Refusal, read_message

TOKEN = "7000001:stand-in-Telegram-token_0123456789ab"
PLAIN_FIELDS = {"text", "caption", "parse_mode", "action", "file_id", "callback_query_id", "language_code"}
SENDS = {"sendMessage", "sendDocument", "editMessageText"}


class Telegram(ChatServer):
    name = "telegram"
    token = TOKEN

    def __init__(self):
        super().__init__()
        self.chats = {}
        self.files = {}
        self.menus = {}  # by scope and language
        self.updates = []  # those not yet confirmed
        self.open_queries = set()
        self.toasts = []
        self.calls = []
        self._last_update = 500
        self._allowed = []
        self._poll = None
        self._overall = Window(30, 1)

    @property
    def settings(self):
        return {"telegram_token": self.token, "telegram_api_url": self.url}

    async def connected(self):
        await until(lambda: self._poll, "the bot to poll")

    def private(self, user_id=42, language="en"):
        if user_id not in self.chats:
            self.chats[user_id] = Chat(self, user_id, "private")
        return TelegramSeat(self.chats[user_id], user_id, language=language)

    def group(self, admin=42, title="Newsroom", kind="supergroup", forum=False):
        """The admin's seat in a new group, forum or channel that has the bot in it."""
        id = -(len(self.chats) + 1) - (5000 if kind == "group" else 1001000000000)
        chat = self.chats[id] = Chat(self, id, kind, title, forum)
        chat.members |= {admin: "creator", BOT["id"]: "administrator" if kind == "channel" else "member"}
        return TelegramSeat(chat, admin)

    def push(self, kind, payload):
        if self._allowed and kind not in self._allowed:
            return
        self._last_update += 1
        update = {"update_id": self._last_update, kind: payload}
        self.violations += specs.telegram_type_faults("Update", update)
        self.updates.append(update)
        if self._poll:
            self._poll.set()

    def routes(self):
        return [
            web.post("/bot{token}/{method}", self._call),
            web.get("/file/bot{token}/{id}", self._download),
        ]

    async def _download(self, request):
        assert request.match_info["token"] == self.token
        return web.Response(body=self.files[request.match_info["id"]])

    async def _call(self, request):
        method, parameters, fault = request.match_info["method"], {}, None
        for name, value in (await request.post()).items():
            if isinstance(value, web.FileField):
                parameters[name] = File(value.filename, value.file.read())
            else:
                parameters[name] = value if name in PLAIN_FIELDS or value[:1] == "@" else json.loads(value)
        self.calls.append(method)
        self.violations += specs.telegram_faults(method, parameters)
        try:
            if request.match_info["token"] != self.token:
                raise Refusal(401, "Unauthorized")
            if method in SENDS:
                fault = self._admit(parameters)
            result = await getattr(self, re.sub("([A-Z])", r"_\1", method).lower())(parameters)
        except Refusal as refusal:
            if isinstance(refusal, BrokenRule):
                self.violations.append(f"{method}: {refusal.description}")
            body = {"ok": False, "error_code": refusal.code, "description": refusal.description}
            extra = {"parameters": refusal.parameters} if refusal.parameters else {}
            return web.json_response(body | extra, status=refusal.code)
        await self.withhold_answer(request, fault)
        return web.json_response({"ok": True, "result": result})

    def _admit(self, parameters):
        chat = self._chat(parameters)
        if chat.muted:
            raise Refusal(400, "Bad Request: not enough rights to send text messages to the chat")
        fault = self.next_fault(chat.place(parameters.get("message_thread_id")), parameters)
        if fault == "error":
            raise Refusal(503, "Service Unavailable")
        windows = [self._overall, *chat.windows]
        if time.monotonic() < chat.flooded_until - 0.05:
            self.violations.append("Sent again before retry_after had passed")
        if wait := math.ceil(max(window.wait() for window in windows) or fault == "flood"):
            self.floods += fault != "flood"
            chat.flooded_until = time.monotonic() + wait
            raise Refusal(429, f"Too Many Requests: retry after {wait}", retry_after=wait)
        for window in windows:
            window.add()
        return fault

    def _chat(self, parameters):
        id = parameters["chat_id"]
        chat = self.chats.get(id) or next((c for c in self.chats.values() if f"@{c.username}" == id), None)
        if not chat:
            raise Refusal(400, "Bad Request: chat not found")
        if chat.refusal:
            raise chat.refusal
        return chat

    async def get_me(self, _):
        return BOT | {"can_join_groups": True, "can_read_all_group_messages": False}

    async def delete_webhook(self, parameters):
        if parameters.get("drop_pending_updates"):
            self.updates.clear()
        return True

    async def get_updates(self, parameters):
        self._allowed = parameters.get("allowed_updates", self._allowed)
        self.updates = [
            update for update in self.updates if update["update_id"] >= parameters.get("offset", 0)
        ]
        if self._poll:
            self._poll.set()
        poll = self._poll = asyncio.Event()
        try:
            if not self.updates:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(poll.wait(), parameters.get("timeout", 0))
            if self._poll is not poll:
                raise Refusal(
                    409,
                    "Conflict: terminated by other getUpdates request; "
                    "make sure that only one bot instance is running",
                )
            return self.updates[: parameters.get("limit", 100)]
        finally:
            if self._poll is poll:
                self._poll = None

    async def set_my_commands(self, parameters):
        commands = {entry["command"]: entry["description"] for entry in parameters["commands"]}
        valid = all(
            re.fullmatch("[a-z0-9_]{1,32}", name) and 0 < len(text) <= 256 for name, text in commands.items()
        )
        if not valid or len(commands) > 100:
            raise BrokenRule("BOT_COMMAND_INVALID")
        if not re.fullmatch("([a-z]{2})?", language := parameters.get("language_code", "")):
            raise BrokenRule("invalid language code specified")
        self.menus[parameters.get("scope", {}).get("type", "default"), language] = commands
        return True

    async def send_message(self, parameters):
        chat = self._chat(parameters)
        place = chat.place(parameters.get("message_thread_id"))
        reply = parameters.get("reply_parameters", {})
        if (
            reply
            and reply["message_id"] not in chat.messages
            and not reply.get("allow_sending_without_reply")
        ):
            raise Refusal(400, "Bad Request: message to be replied not found")
        if chat.kind == "channel" and "force_reply" in parameters.get("reply_markup", {}):
            raise BrokenRule("inline keyboard expected")
        shown, entities = read_message(chat.next_id(), parameters, parameters.get("document"))
        return chat.post(place, shown, entities)

    send_document = send_message

    async def edit_message_text(self, parameters):
        chat, id = self._chat(parameters), parameters["message_id"]
        place = next((place for place in chat.places.values() if id in place.shown), None)
        if not place:
            raise Refusal(400, "Bad Request: message to edit not found")
        old, (shown, entities) = place.shown[id], read_message(id, parameters)
        if old.file:
            raise Refusal(400, "Bad Request: there is no text in the message to edit")
        if (old.text, old.links, old.buttons) == (shown.text, shown.links, shown.buttons):
            raise Refusal(
                400, "Bad Request: message is not modified: specified new message content is the same"
            )
        shown.silent = old.silent
        return chat.post(place, shown, entities)

    async def delete_message(self, parameters):
        places = self._chat(parameters).places.values()
        if not [
            place.shown.pop(parameters["message_id"])
            for place in places
            if parameters["message_id"] in place.shown
        ]:
            raise Refusal(400, "Bad Request: message to delete not found")
        return True

    async def send_chat_action(self, parameters):
        self._chat(parameters).place(parameters.get("message_thread_id")).typing += 1
        return True

    async def answer_callback_query(self, parameters):
        if len(parameters.get("text", "")) > 200:
            raise BrokenRule("MESSAGE_TOO_LONG")
        if parameters["callback_query_id"] not in self.open_queries:
            raise Refusal(
                400, "Bad Request: query is too old and response timeout expired or query ID is invalid"
            )
        self.open_queries.remove(parameters["callback_query_id"])
        self.toasts += [parameters["text"]] if "text" in parameters else []
        return True

    async def get_chat(self, parameters):
        gifts = [
            "unlimited_gifts",
            "limited_gifts",
            "unique_gifts",
            "premium_subscription",
            "gifts_from_channels",
        ]
        details = {
            "accent_color_id": 0,
            "max_reaction_count": 11,
            "accepted_gift_types": dict.fromkeys(gifts, False),
        }
        return self._chat(parameters).as_json() | details

    async def get_chat_member(self, parameters):
        id, members = parameters["user_id"], self._chat(parameters).members
        if id != BOT["id"] and members.get(BOT["id"]) != "administrator":
            raise Refusal(400, "Bad Request: CHAT_ADMIN_REQUIRED")
        return member_json(user_json(id), members.get(id, "left"))

    async def get_chat_administrators(self, parameters):
        chat = self._chat(parameters)
        if chat.kind == "private":
            raise Refusal(400, "Bad Request: there are no administrators in the private chat")
        admins = {id: status for id, status in chat.members.items() if status in ("creator", "administrator")}
        return [member_json(user_json(id), status) for id, status in admins.items()]

    async def get_file(self, parameters):
        id = parameters["file_id"]
        if len(self.files[id]) > 20 << 20:
            raise Refusal(400, "Bad Request: file is too big")
        return {"file_id": id, "file_unique_id": id, "file_size": len(self.files[id]), "file_path": id}
