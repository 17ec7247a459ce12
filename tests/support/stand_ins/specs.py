"""Checks requests against the published API specs, when a copy lies beside the checkout.

The folder (or the one in DAYBRIEF_TEST_SPECS) holds `telegram-bot-api.json`, the api.json of
PaulSonOfLars/telegram-bot-api-spec, and `discord-openapi.json`, the openapi.json of discord/discord-api-spec.
"""

import json
import os
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from tests.support.screen import File

FOLDER = Path(os.environ.get("DAYBRIEF_TEST_SPECS", Path(__file__).parents[4] / "shared" / "contracts"))
SCALARS = {"String": str, "Integer": int, "Boolean": bool, "Float": float, "InputFile": File}


@cache
def load(name):
    path = FOLDER / name
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else None


def telegram_faults(method, parameters):
    if not (spec := load("telegram-bot-api.json")):
        return []
    if method not in spec["methods"]:
        return [f"{method} is no method"]
    return _field_faults(spec, spec["methods"][method], parameters)


def telegram_type_faults(name, value):
    """For what the stand-in itself sends, so that the bot is not tested on shapes Telegram never makes."""
    spec = load("telegram-bot-api.json")
    return _type_faults(spec, name, value) if spec else []


def _field_faults(spec, definition, values):
    fields = {field["name"]: field for field in definition.get("fields", [])}
    faults = [
        f"{name} is missing" for name, field in fields.items() if field["required"] and name not in values
    ]
    for name, value in values.items():
        if name not in fields:
            faults.append(f"{name} is unknown")
        else:
            faults += [f"{name}: {fault}" for fault in _union_faults(spec, fields[name]["types"], value)]
    return [f"{definition['name']}.{fault}" for fault in faults]


def _union_faults(spec, names, value):
    return min((_type_faults(spec, name, value) for name in names), key=len)


def _type_faults(spec, name, value):
    if name in SCALARS:
        return [] if type(value) is SCALARS[name] else [f"{value!r} is no {name}"]
    if name.startswith("Array of "):
        if not isinstance(value, list):
            return [f"{value!r} is no array"]
        return [fault for item in value for fault in _type_faults(spec, name.removeprefix("Array of "), item)]
    definition = spec["types"][name]
    if "subtypes" in definition:
        return _union_faults(spec, definition["subtypes"], value)
    return _field_faults(spec, definition, value) if isinstance(value, dict) else [f"{value!r} is no {name}"]


def discord_faults(method, route, body):
    return _discord_faults(method, route, json.dumps(body))


@cache  # Every start sends the same long list of commands.
def _discord_faults(method, route, text):
    if not (spec := load("discord-openapi.json")):
        return []
    if method.lower() not in spec["paths"].get(route, {}):
        return [f"{method} {route} is no operation"]
    validator = _discord_validator(method.lower(), route)
    error = validator and best_match(validator.iter_errors(json.loads(text)))
    return [f"{method} {route} {error.json_path}: {error.message[:300]}"] if error else []


@cache
def _discord_validator(method, route):
    spec = load("discord-openapi.json")
    if body := spec["paths"][route][method].get("requestBody"):
        return Draft202012Validator(
            body["content"]["application/json"]["schema"] | {"components": spec["components"]}
        )
    return None
