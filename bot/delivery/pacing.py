"""How fast the bot sends."""

import asyncio


class Pace:
    """At most so many calls reach a platform in any second, however unevenly they travel.

    A limiter that counts calls as they start lets delayed ones arrive together.
    """

    def __init__(self, per_second: int) -> None:
        self._slots = asyncio.Semaphore(per_second)

    async def __aenter__(self) -> None:
        await self._slots.acquire()

    async def __aexit__(self, *_: object) -> None:
        asyncio.get_running_loop().call_later(1, self._slots.release)
