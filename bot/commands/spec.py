"""How a command is declared. The command line, the menus and /help are all made from these."""

from dataclasses import dataclass
from enum import Enum, IntEnum


class Role(IntEnum):
    MEMBER = 0
    ADMIN = 1  # Runs this chat. In a private chat, everyone does.
    OWNER = 2


class Where(Enum):
    EVERYWHERE = "everywhere"
    TERMINAL = "terminal"  # Never offered to, or accepted from, a chat platform.
    BUTTON = "button"  # Accepted everywhere and listed nowhere.
    # On the command line alone, with the home not yet opened. Its handler takes an Invocation.
    PROCESS = "process"


@dataclass(frozen=True)
class Option:
    """`--name VALUE`, or `--name` alone for a flag. Its help is the string `<area>.help_<command>_<name>`."""

    name: str
    flag: bool = False
    suggest: str = ""


# Every command takes it: an owner acts on another chat.
CHAT_OPTION = Option("chat")


@dataclass(frozen=True)
class Invocation:
    """What was typed after `daybrief`."""

    name: str
    words: list[str]
    options: dict[str, str | bool]
    json: bool = False


@dataclass(frozen=True)
class Command:
    """Its help is the string `<area>.help_<name>`, of at most 100 characters, with `_` for `-`."""

    name: str
    handler: str  # "bot.commands.<area>.module:function", imported on first use.
    argument: str = ""  # What its free text is called, if it takes any.
    options: tuple[Option, ...] = ()
    role: Role = Role.MEMBER  # The least needed. A handler may ask more for some uses: `request.require`.
    where: Where = Where.EVERYWHERE
    suggest: str = ""  # "module:function", taking a Request and returning (label, value) pairs.
    takes_files: bool = False  # On the command line, a word that names a file arrives as an upload.

    @property
    def help_key(self) -> str:
        area = self.handler.removeprefix("bot.").removeprefix("commands.").split(".")[0]
        return f"{area}.help_{self.name.replace('-', '_')}"

    def option_help_key(self, option: Option) -> str:
        return f"{self.help_key}_{option.name.replace('-', '_')}"
