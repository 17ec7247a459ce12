"""The websocket over which the Discord stand-in sends events."""

import contextlib

from aiohttp import web

GUILD_REACTIONS, DIRECT_REACTIONS = 1 << 10, 1 << 13
PRIVILEGED = 1 << 1 | 1 << 8 | 1 << 15  # Members, presences and message content.
GUILD_MESSAGES, DIRECT_MESSAGES = 1 << 9, 1 << 12


class Gateway:
    """Events are kept for a session that resumes. A bot that has closed its session misses them."""

    def __init__(self, server):
        self.server = server
        self.socket = None
        self.intents = 0
        self.events = []

    @property
    def url(self):
        return self.server.url.replace("http", "ws") + "/gateway"

    async def dispatch(self, name, data):
        self.events.append({"op": 0, "t": name, "s": len(self.events) + 1, "d": data})
        if self.socket is not None:
            with contextlib.suppress(ConnectionError):
                await self.socket.send_json(self.events[-1])

    async def serve(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41250}})
        try:
            async for frame in socket:
                op, data = frame.json()["op"], frame.json()["d"]
                if op == 1:
                    await socket.send_json({"op": 11})
                elif op in (2, 6) and data["token"] != self.server.token:
                    await socket.close(code=4004)
                elif op == 2 and data["intents"] & PRIVILEGED:
                    self.server.violations.append("A privileged intent was asked for")
                    await socket.close(code=4014)
                elif op == 2:
                    self.socket, self.intents, self.events = socket, data["intents"], []
                    await self._greet()
                elif op == 6:
                    self.socket = socket
                    for event in self.events[data["seq"] :]:
                        await socket.send_json(event)
                    await self.dispatch("RESUMED", {})
        finally:
            if self.socket is socket:
                self.socket = None
        return socket

    async def _greet(self):
        bot, guild = self.server.bot, self.server.guild_json()
        ready = {"user": bot, "guilds": [{"id": guild["id"], "unavailable": True}], "session_id": "session"}
        await self.dispatch(
            "READY", ready | {"resume_gateway_url": self.url, "application": {"id": bot["id"], "flags": 0}}
        )
        await self.dispatch("GUILD_CREATE", guild)
