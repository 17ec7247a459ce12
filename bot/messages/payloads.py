"""Messages as they are stored. A new field needs a default, so that stored ones still open."""

from dataclasses import replace

from pydantic import ConfigDict, TypeAdapter

from bot.messages.incoming import Incoming
from bot.messages.message import Message

# A one-item list, because pydantic takes no configuration for a bare dataclass.
_FILES_AS_BASE64 = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", defer_build=True)
_MESSAGE = TypeAdapter(list[Message], config=_FILES_AS_BASE64)
_INCOMING = TypeAdapter(list[Incoming], config=_FILES_AS_BASE64)


def dump_message(message: Message) -> str:
    return _MESSAGE.dump_json([replace(message, data=None, file_blocks=[])], exclude_defaults=True).decode()


def load_message(payload: str) -> Message:
    return _MESSAGE.validate_json(payload)[0]


def dump_incoming(incoming: Incoming) -> str:
    return _INCOMING.dump_json([incoming], exclude_defaults=True).decode()


def load_incoming(payload: str) -> Incoming:
    return _INCOMING.validate_json(payload)[0]
