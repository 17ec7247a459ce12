"""A loopback Discord API that holds a bot to Discord's rules. People act through `DiscordSeat`."""

import json
import time

from aiohttp import web

from tests.support.screen import File
from tests.support.stand_ins import specs
from tests.support.stand_ins.chat_server import ChatServer, Window, until
from tests.support.stand_ins.discord_channels import (
    ADMIN_ROLE,
    BOT,
    GUILD,
    READ_HISTORY,
    Channel,
    member_json,
    snowflake,
    user_json,
)
from tests.support.stand_ins.discord_gateway import Gateway
from tests.support.stand_ins.discord_markup import (
    EPHEMERAL,
    BrokenRule,
    Refusal,
    check_commands,
    read_message,
    require,
)
from tests.support.stand_ins.discord_seat import MEMBER_PERMISSIONS, DiscordSeat

TOKEN = "OTAwMDAx.stand-in.Discord-token_0123456789abcdef"
MESSAGES = "/channels/{channel_id}/messages"
WEBHOOK = "/webhooks/{webhook_id}/{webhook_token}"
NONCE_SECONDS = 120
FILE = web.RequestKey("file", File)


class Discord(ChatServer):
    name = "discord"
    token = TOKEN
    bot = BOT

    def __init__(self):
        super().__init__()
        self.gateway = Gateway(self)
        self.channels = {}
        self.admins = set()
        self.commands = {}
        self.interactions = {}  # by token
        self.files = {}
        self.downloads = 0
        self._nonces = {}
        self._overall = Window(50, 1)

    @property
    def settings(self):
        return {"discord_token": self.token, "discord_api_url": self.url}

    async def connected(self):
        await until(lambda: self.gateway.socket is not None, "the bot to connect")

    def private(self, user_id=42, language="en"):
        channel = next((channel for channel in self.channels.values() if channel.recipient == user_id), None)
        return DiscordSeat(channel or Channel(self, recipient=user_id), user_id, language)

    def group(self, admin=42, title="Newsroom", forum=False):
        """The admin's seat in a new channel of the one server, which has the bot in it."""
        self.admins.add(admin)
        return DiscordSeat(Channel(self, name=title, kind=15 if forum else 0), admin)

    def guild_json(self):
        roles = [(GUILD, MEMBER_PERMISSIONS), (ADMIN_ROLE, 1 << 4)]
        known = [
            channel for channel in self.channels.values() if not channel.recipient and not channel.parent
        ]
        for channel in known:
            channel.announced = True
        return {
            "id": GUILD,
            "name": "Harbour",
            "owner_id": "1",
            "member_count": 1,
            "roles": [{"id": id, "name": id, "permissions": str(bits), "colors": {}} for id, bits in roles],
            "channels": [channel.as_json() for channel in known],
            "members": [member_json(BOT, admin=False)],
        }

    def routes(self):
        calls = [
            ("GET", "/users/@me", self._me),
            ("GET", "/oauth2/applications/@me", self._application),
            ("GET", "/gateway/bot", self._gateway),
            ("PUT", "/applications/{application_id}/commands", self._set_commands),
            ("GET", "/channels/{channel_id}", self._get_channel),
            ("GET", "/guilds/{guild_id}/members/{user_id}", self._get_member),
            ("POST", "/channels/{channel_id}/typing", self._typing),
            ("GET", MESSAGES, self._history),
            ("POST", MESSAGES, self._send),
            ("PATCH", MESSAGES + "/{message_id}", self._edit),
            ("DELETE", MESSAGES + "/{message_id}", self._delete),
            ("POST", "/users/@me/channels", self._open_direct),
            ("POST", "/interactions/{interaction_id}/{interaction_token}/callback", self._callback),
            ("POST", WEBHOOK, self._follow_up),
            ("PATCH", WEBHOOK + "/messages/@original", self._edit_original),
            ("DELETE", WEBHOOK + "/messages/@original", self._delete_original),
        ]
        api = [
            web.route(method, f"/api/v10{route}", self._endpoint(route, call))
            for method, route, call in calls
        ]
        return [*api, web.get("/gateway", self.gateway.serve), web.get("/files/{id}", self._download)]

    def _endpoint(self, route, call):
        async def handle(request):
            body = await _read_body(request)
            self.violations += specs.discord_faults(request.method, route, body)
            status, headers = 200, {"Via": "1.1 stand-in", "Content-Type": "application/json"}
            try:
                if "_token}" not in route and request.headers.get("Authorization") != f"Bot {self.token}":
                    raise Refusal(401, 0, "401: Unauthorized")
                result = await call(request, body)
            except Refusal as refusal:
                if isinstance(refusal, BrokenRule):
                    self.violations.append(f"{request.method} {route}: {refusal.message}")
                status, result = refusal.status, {"code": refusal.code, "message": refusal.message}
                result |= refusal.details
            if result is None:
                return web.Response(status=204, content_type="text/plain")
            return web.Response(body=json.dumps(result).encode(), status=status, headers=headers)

        return handle

    async def _download(self, request):
        self.downloads += 1
        return web.Response(body=self.files[request.match_info["id"]])

    async def _me(self, request, body):
        return BOT

    async def _application(self, request, body):
        public = {"bot_public": False, "bot_require_code_grant": False, "verify_key": "", "icon": None}
        return {"id": BOT["id"], "name": "Daybrief", "description": "", "owner": user_json(1)} | public

    async def _gateway(self, request, body):
        return {"url": self.gateway.url, "shards": 1, "session_start_limit": {}}

    async def _set_commands(self, request, body):
        check_commands(body)
        self.commands = {command["name"]: command | {"id": str(snowflake())} for command in body}
        return list(self.commands.values())

    def _channel(self, request):
        channel = self.channels.get(int(request.match_info["channel_id"]))
        if not channel:
            raise Refusal(404, 10003, "Unknown Channel")
        if channel.refusal:
            raise channel.refusal
        return channel

    async def _get_channel(self, request, body):
        return self._channel(request).as_json()

    async def _get_member(self, request, body):
        id = int(request.match_info["user_id"])
        return member_json(user_json(id), id in self.admins)

    async def _history(self, request, body):
        """Newest first, and without the author's roles. In a server, only mentions have any text."""
        channel = self._channel(request)
        listed = [
            message
            if channel.recipient or message["mentions"]
            else message | {"content": "", "attachments": []}
            for id, message in sorted(channel.messages.items(), reverse=True)
            if message["author"] != BOT or (id in channel.shown and not channel.shown[id].only_for)
        ]
        return [] if channel.denied & READ_HISTORY else listed[: int(request.query["limit"])]

    async def _typing(self, request, body):
        self._channel(request).typing += 1

    async def _send(self, request, body):
        channel = self._channel(request)
        if channel.kind == 15:
            raise BrokenRule("Cannot send messages in a non-text channel", 50008)
        body = channel.permitted(body, request.get(FILE))
        fault = self.next_fault(channel, body)
        if fault == "error":
            raise Refusal(503, 0, "Service Unavailable")
        if wait := max(self._overall.wait(), channel.window.wait()) or (fault == "flood" and 1.0):
            self.floods += fault != "flood"
            raise Refusal(429, 0, "You are being rate limited.", retry_after=wait)
        self._overall.add()
        channel.window.add()
        earlier, when = self._nonces.get(body.get("nonce"), (None, 0))
        if earlier and body.get("enforce_nonce") and time.monotonic() - when < NONCE_SECONDS:
            message = earlier
        else:
            reference = body.get("message_reference")
            if reference and reference.get("fail_if_not_exists", True):
                require(int(reference["message_id"]) in channel.messages, "Unknown message")
            message = channel.post(read_message(snowflake(), body, request.get(FILE)))
            self._nonces[body.get("nonce")] = (message, time.monotonic())
        await self.withhold_answer(request, fault)
        return message

    async def _edit(self, request, body):
        channel, id = self._channel(request), int(request.match_info["message_id"])
        if id not in channel.shown or channel.shown[id].only_for:
            raise Refusal(404, 10008, "Unknown Message")
        return channel.edit(id, channel.permitted(body))

    async def _delete(self, request, body):
        if not self._channel(request).shown.pop(int(request.match_info["message_id"]), None):
            raise Refusal(404, 10008, "Unknown Message")

    async def _open_direct(self, request, body):
        return self.private(int(body["recipient_id"])).place.as_json()

    async def _callback(self, request, body):
        interaction = self.interactions[request.match_info["interaction_token"]]
        if interaction.response:
            raise BrokenRule("Interaction has already been acknowledged.", 40060)
        require(
            body["type"] in {2: (5, 9), 3: (5, 6, 9), 4: (8,), 5: (5,)}[interaction.type], "response type"
        )
        interaction.response = body
        if body["type"] == 5:
            interaction.original = snowflake()
            interaction.thinking = True
        return {"interaction": {"id": request.match_info["interaction_id"], "type": interaction.type}}

    def _interaction(self, request):
        interaction = self.interactions.get(request.match_info["webhook_token"])
        if not (interaction and interaction.response):
            raise Refusal(404, 10015, "Unknown Webhook")
        return interaction

    async def _follow_up(self, request, body):
        interaction = self._interaction(request)
        # The first follow-up fills the placeholder, whose visibility the defer has already fixed.
        flags = (interaction.response.get("data", {}) if interaction.thinking else body).get("flags", 0)
        shown = read_message(
            interaction.original if interaction.thinking else snowflake(), body, request.get(FILE)
        )
        shown.only_for = interaction.seat.user_id if flags & EPHEMERAL else None
        interaction.thinking = False
        return interaction.seat.place.post(shown, by_interaction=True)

    async def _edit_original(self, request, body):
        interaction = self._interaction(request)
        if interaction.thinking:
            return await self._follow_up(request, body)
        if interaction.original not in interaction.seat.place.shown:
            raise Refusal(404, 10008, "Unknown Message")
        return interaction.seat.place.edit(interaction.original, body)

    async def _delete_original(self, request, body):
        interaction = self._interaction(request)
        interaction.thinking = False
        interaction.seat.place.shown.pop(interaction.original, None)


async def _read_body(request):
    if request.content_type == "multipart/form-data":
        form = await request.post()
        request[FILE] = File(form["files[0]"].filename, form["files[0]"].file.read())
        text = form["payload_json"]
    else:
        text = await request.text()
    return json.loads(text, object_hook=_ids_as_text) if text else None


def _ids_as_text(fields):
    """The spec wants strings, but discord.py sends these as numbers and Discord takes both."""
    names = {"message_id", "channel_id", "recipient_id"} | ({"id"} if "filename" in fields else set())
    return fields | {name: str(fields[name]) for name in names & fields.keys()}
