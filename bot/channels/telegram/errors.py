"""Says what a failed Telegram call means for the delivery."""

import re
from datetime import timedelta

import httpx
from telegram.error import BadRequest, ChatMigrated, Forbidden, NetworkError, RetryAfter, TelegramError

from bot.messages.platform import ChatGone, ChatMoved, OutcomeUnknown, Rejected, ServerError, TryLater

_GONE = re.compile(
    "chat not found|thread not found|not enough rights|need administrator rights"
    "|topic_closed|topic_deleted|chat_write_forbidden|chat_restricted|peer_id_invalid",
    re.IGNORECASE,
)
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)


def meaning(error: TelegramError) -> Exception:
    if isinstance(error, RetryAfter):
        wait = error.retry_after
        return TryLater(wait.total_seconds() if isinstance(wait, timedelta) else wait)
    if isinstance(error, ChatMigrated):
        return ChatMoved(str(error.new_chat_id))
    if isinstance(error, Forbidden):
        return ChatGone(error.message)
    if isinstance(error, BadRequest):
        return ChatGone(error.message) if _GONE.search(error.message) else Rejected(error.message)
    cause = error.__cause__
    unanswered = isinstance(cause, httpx.HTTPError) and not isinstance(cause, _NEVER_SENT)
    if unanswered or re.match("Gateway Time-?out", error.message, re.IGNORECASE):
        return OutcomeUnknown(error.message)
    answered = isinstance(error, NetworkError) and not isinstance(cause, httpx.HTTPError)
    return ServerError() if answered else TryLater()
