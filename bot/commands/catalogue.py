"""Every command, by name. Quick to import: handlers load on first use."""

from collections.abc import Iterable
from difflib import get_close_matches

from bot.commands import chats, destinations, feeds, hosting, languages, news, questions, upkeep, votes
from bot.commands.spec import Command, Where

COMMANDS: dict[str, Command] = {
    command.name: command
    for area in (news, votes, questions, languages, feeds, chats, destinations, upkeep, hosting)
    for command in area.COMMANDS
}
# What other bots call things. By their spelling, /pause would be taken for /erase.
_ALSO_CALLED = {
    "settings pause": "pause stop 暂停",
    "settings resume": "resume unpause 恢复",
    "settings": "set config time timezone language 设置",
    "feeds": "list subscriptions sources 订阅源",
    "add": "subscribe sub 订阅 添加",
    "remove": "unsubscribe unsub delete 取消订阅 删除",
    "brief": "briefing news digest today 简报",
    "search": "find 搜索",
    "translate": "翻译",
}


def chat_menu() -> list[Command]:
    return [command for command in COMMANDS.values() if command.where is Where.EVERYWHERE]


def nearest(typed: str, names: Iterable[str]) -> str:
    """The command that was probably meant, or "" if none is near."""
    meant = {other: name for name, others in _ALSO_CALLED.items() for other in others.split()}
    meant |= {name: name for name in names}
    return next((meant[name] for name in get_close_matches(typed[:40], meant, 1, cutoff=0.75)), "")
