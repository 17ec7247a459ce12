"""/settings."""

import re
from contextlib import suppress

from bot.commands.chats.pause import local_day, pause_until, read_end
from bot.commands.chats.preferences import BY_NAME, PREFERENCES, Preference, apply, choice_label, local_time
from bot.commands.chats.typed_values import is_off, tidy
from bot.commands.chats.zones import zone_label, zones_like
from bot.commands.request import Request
from bot.commands.schedule import next_briefing
from bot.commands.spec import Role
from bot.messages.message import Block, Button, Message, Span, in_rows, paragraph
from config.errors import DaybriefError
from config.strings import say
from storage.queries.messaging import destinations
from storage.queries.messaging.chats import TERMINAL_ID
from storage.tables.chats import Chat

_PAUSE = {"pause": True, "paused": True, "暂停": True, "resume": False, "unpause": False, "恢复": False}
_NAMES = "|".join(sorted([*BY_NAME, *_PAUSE], key=len, reverse=True))
_BECOMES = r"(?: to | ?[改设][成为到]|为)?[ :=]*"
_CHANGE = re.compile(rf"(?:set |--)?(?:time (?=zone))?({_NAMES})(?![a-z]){_BECOMES}(.*)")
_IN_JSON = {
    *("times", "weekdays", "zone", "length", "headlines_only", "language", "article_languages", "paused"),
    *("recap_weekday", "quiet_from", "quiet_until", "next_brief_at", "traditional"),
}


def settings(request: Request) -> Message:
    if not (text := tidy(request.text)):
        return _overview(request)
    found = _CHANGE.fullmatch(text)
    if not found:
        apply(request, _unnamed_change(request.text))
    elif _PAUSE.get(found[1]) and (day := read_end(found[2], local_day(request))):
        pause_until(request, day)
    elif found[1] in _PAUSE:
        apply(request, {"paused": _PAUSE[found[1]] and not is_off(found[2])})
    elif found[2]:
        apply(request, BY_NAME[found[1]].read(found[2]))
    else:
        request.require(Role.ADMIN)
        return prompt(request, BY_NAME[found[1]], "settings")
    return _overview(request)


def _unnamed_change(text: str) -> dict[str, object]:
    """`/settings 7am` and `/settings Shanghai` say enough. A bare number could be an hour or a length."""
    if not tidy(text).isdecimal():
        for name in ("times", "language", "zone", "days"):
            with suppress(DaybriefError):
                return BY_NAME[name].read(text)
    names = ", ".join([*(each.name for each in PREFERENCES), "pause", "resume"])
    raise DaybriefError("chats.no_such_preference", typed=text[:60], names=names)


def prompt(request: Request, preference: Preference, command: str) -> Message:
    """Asks for a value, by button or in words, and hands it to `command`."""
    answer = f"{command} {preference.name}"
    buttons = [
        Button(choice_label(request.chat, preference, choice), f"{answer} {choice}")
        for choice in preference.choices
    ]
    question = request.say(f"chats.ask_{preference.name}", now=preference.show(request.chat))
    return Message.of(question, buttons=in_rows(buttons, 3), awaits=answer, replaces=True)


def next_briefing_line(request: Request) -> str:
    chat = request.chat
    if chat.id == TERMINAL_ID:
        with request.app.db.read() as session:
            if not destinations.of_chat(session, chat.id):
                return request.say("chats.terminal_on_request")
    if chat.paused:
        return request.say("chats.is_paused")
    due = chat.next_brief_at or next_briefing(chat, request.now)
    line = request.say("chats.next_briefing", when=local_time(chat, due), zone=zone_label(chat.zone))
    return request.say("destinations.next_scheduled", next=line) if chat.id == TERMINAL_ID else line


def _overview(request: Request) -> Message:
    chat = request.chat
    labels = {each.name: request.say(f"chats.label_{each.name}") for each in PREFERENCES}
    lines = [
        [Span(request.say("chats.labelled", label=labels[each.name])), Span(each.show(chat), style="bold")]
        for each in PREFERENCES
    ]
    toggle = "resume" if chat.paused else "pause"
    buttons = [Button(label, f"settings {name}") for name, label in labels.items()]
    buttons.append(Button(request.say(f"chats.{toggle}"), f"settings {toggle}"))
    blocks = [
        Block(lines, [Span(request.say("chats.settings_title"))]),
        paragraph(next_briefing_line(request)),
    ]
    data = chat.model_dump(mode="json", include=_IN_JSON) | {"reads": chat.reads}
    if request.command_line:
        return Message([*blocks, paragraph(request.say("chats.change_by_name"))], data=data)
    return Message(blocks, in_rows(buttons, 3), data=data, replaces=True)


def suggest(request: Request) -> list[tuple[str, str]]:
    """A setting is found by any of its names. A chat in Chinese is shown its choices in Chinese."""
    chat, text = request.chat, tidy(request.text)
    is_english = chat.language == "en" and text.isascii()
    shown_to = chat if is_english else Chat.model_validate(chat, update={"language": "zh"})

    def offer(name: str, choice: str = "") -> tuple[str, str]:
        change = f"{name} {choice}".strip()
        label = say(shown_to.language, f"chats.{name}" if name in _PAUSE else f"chats.label_{name}")
        value = choice_label(shown_to, BY_NAME[name], choice) if choice and name != "zone" else choice
        return change if is_english else f"{label} {value}".strip(), change

    found = _CHANGE.fullmatch(text)
    if found and (preference := BY_NAME.get(found[1])):
        choices = zones_like(found[2]) if preference.name == "zone" else preference.choices
        return [offer(preference.name, choice) for choice in choices]
    called = {each.name: each.also_called for each in PREFERENCES} | {"pause": "", "resume": ""}
    names = [
        name
        for name, others in called.items()
        if any(
            word.startswith(text) for word in (name, offer(name)[0], *(() if is_english else others.split()))
        )
    ]
    return [offer(name) for name in names] or [offer("zone", zone) for zone in zones_like(text)]
