"""How often people may ask, and how often the bot says no."""

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

ADMIN_REQUESTS = RateLimitItemPerMinute(120)
REFUSALS_TO_ONE, REFUSALS_IN_ALL = RateLimitItemPerMinute(5), RateLimitItemPerMinute(100)


class RateLimits:
    """Each call counts one use, and says whether it is within the limit."""

    def __init__(self, requests_per_minute: int) -> None:
        self._requests = RateLimitItemPerMinute(requests_per_minute)
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    def request(self, chat_id: int, person: str) -> bool:
        return self._limiter.hit(self._requests, str(chat_id), person)

    def admins_request(self, chat_id: int, person: str) -> bool:
        return self._limiter.hit(ADMIN_REQUESTS, "admin", str(chat_id), person)

    def refusal(self, address: str) -> bool:
        return self._limiter.hit(REFUSALS_TO_ONE, "refusal", address) and self._limiter.hit(REFUSALS_IN_ALL)
