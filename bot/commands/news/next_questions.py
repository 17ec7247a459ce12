"""The buttons under a story for what one would ask next."""

from bot.commands.request import Request
from bot.messages.message import Button, in_rows
from pipeline.briefing.entry import story_label

_KINDS = ("more", "background", "significance", "next", "outlets", "timeline")


def next_questions(request: Request, story_id: int, but: str = "") -> list[list[Button]]:
    label = story_label(story_id)
    buttons = [
        Button(request.say(f"replies.button_{kind}"), f"tell {kind} --story {label}")
        for kind in _KINDS
        if kind != but
    ]
    return in_rows([*buttons[:5], Button(request.say("replies.button_read"), f"read {label}")], 3)
