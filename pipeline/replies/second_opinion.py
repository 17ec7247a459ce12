"""Has a language model choose among the likeliest kinds of a reply that the classifier is unsure of."""

import re
import time
from dataclasses import replace

from pipeline.llm.gateway import Gateway
from pipeline.llm.job import Job, never_failing
from pipeline.llm.prompt import Prompt, cleaned
from pipeline.llm.routing import choose
from pipeline.replies.intent import FACT, FOLLOW_UP, QUESTIONS, Intent
from storage.tables.chats import Chat

DOUBTFUL = 0.6
_CHOICES = 5
_SHARE_OF_WAIT = 1 / 4
# For the kinds whose names do not say enough.
_MEANINGS = {
    FACT: "a factual question",
    "more": "more detail on one story",
    "changes": "what is new in one story",
    "differences": "how outlets' reports differ",
    "digest": "a summary of all the news",
    "topic": "the news on a topic or from a feed",
    "brief": "send further stories",
    "times": "change the time of the briefing",
    "length": "change the number of stories in briefings",
    "read": "the full article",
    "why": "why the bot sent a story",
    "needs_model": "write something, or give an opinion",
}


def settle(llm: Gateway, chat: Chat, intent: Intent) -> Intent:
    """The model sees only what was typed. The chances stay, so a request still asks first."""
    model = choose(llm.settings, "answers")
    if model is None or intent.chance(intent.kind) >= DOUBTFUL:
        return intent
    kinds = [FACT, *[kind for kind in intent.likeliest if kind not in QUESTIONS][:_CHOICES]]
    listed = "\n".join(f"{kind}: {_MEANINGS.get(kind, kind.replace('_', ' '))}" for kind in kinds)
    prompt = Prompt(
        f"A reader wrote to a news bot. Do not answer. Reply with the label for what they want:\n{listed}",
        cleaned(intent.text),
        10,
    )

    def read(reply: str) -> str | None:
        return next((word for word in re.findall(r"\w+", reply.lower())[:2] if word in kinds), None)

    with never_failing():
        job = Job(llm, chat, time.monotonic() + llm.settings.answer_wait_seconds * _SHARE_OF_WAIT)
        kind = job.ask(model, prompt, read) or ""
        return replace(intent, settled=FOLLOW_UP if kind == FACT and intent.dependence > 0.5 else kind)
    return intent
