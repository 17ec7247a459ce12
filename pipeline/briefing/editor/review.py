"""A model's second look at a briefing's candidates: which are one event, and which the chat wants."""

import re
import time
from dataclasses import replace
from typing import get_args

from pipeline.briefing.editor.entry_text import gist, is_private
from pipeline.briefing.editor.same_event import folded
from pipeline.briefing.entry import Entry
from pipeline.labels.article_type import Kind
from pipeline.llm.batches import Item, Question, ask_each
from pipeline.llm.gateway import Gateway
from pipeline.llm.job import Job, never_failing
from pipeline.llm.prompt import cleaned
from pipeline.llm.routing import choose
from pipeline.stories.story_similarity import StorySimilarity
from pipeline.text.matching import mentions
from storage.tables.chats import Chat

SHARE_OF_WAIT = 1 / 3  # The rest is kept for the summaries.
MOST_KEYWORDS = 5
LONGEST_INTERESTS = 400

_KINDS = "|".join(get_args(Kind))
_LABELS = Question(
    "labels",
    f"Label each article with its type ({_KINDS.replace('|', ', ')}), its quality from 0 (advert or filler) "
    "to 1 (important and substantial), and up to 4 keywords copied from it. Reply in the form\n"
    "1: news | 0.7 | keyword, keyword",
    re.compile(rf"(?i)({_KINDS}) *\| *(0(?:\.\d+)?|1(?:\.0+)?) *\|(.*)"),
    45,
)


def review(
    llm: Gateway, similarity: StorySimilarity, chat: Chat, entries: list[Entry], length: int, deadline: float
) -> list[Entry]:
    """The entries best first, less those folded into another and those the chat's interests rule out."""
    now = time.monotonic()
    job = Job(llm, chat, now + (deadline - now) * SHARE_OF_WAIT)
    if choose(llm.settings, "judge"):
        with never_failing():
            entries = folded(job, similarity, entries)
    if choose(llm.settings, "labels"):
        with never_failing():
            entries = _rated(job, entries, length)
    return entries


def _rated(job: Job, entries: list[Entry], length: int) -> list[Entry]:
    items = [Item(gist(entry), is_private(job, entry)) for entry in entries]
    verdicts = _interest_verdicts(job, items)
    if all(verdict == "no" for verdict in verdicts):
        verdicts = [""] * len(items)  # More likely a confused model than a day with nothing to read.
    ranked = []
    for place, (entry, verdict, label) in enumerate(
        zip(entries, verdicts, ask_each(job, _LABELS, items), strict=True)
    ):
        kept = entry.is_saved or any(report.is_starred for report in entry.reports)
        if verdict == "no" and not kept:
            continue
        # The built-in rank knows of sources and weights, which the model does not: it only moves an entry.
        lift = length * (2 * (verdict == "yes") + (float(label[2]) - entry.lead.quality if label else 0))
        ranked.append((place - lift, _labelled(entry, label) if label else entry))
    return [entry for _, entry in sorted(ranked, key=lambda pair: pair[0])]


def _interest_verdicts(job: Job, items: list[Item]) -> list[str]:
    if not job.chat.interests:
        return [""] * len(items)
    question = Question(
        "labels",
        f"A reader's interests are: {cleaned(job.chat.interests[:LONGEST_INTERESTS])}\n"
        "For each article say yes if the reader asks for its subject, no only if the reader rules it out, "
        "and otherwise neutral. Reply in the form\n1: neutral",
        re.compile(r"(?i)(yes|no|neutral)\b"),
        8,
    )
    return [verdict[1].lower() if verdict else "" for verdict in ask_each(job, question, items)]


def _labelled(entry: Entry, label: re.Match[str]) -> Entry:
    lead = entry.lead
    words = dict.fromkeys(word.strip() for word in re.split("[,，、;]", label[3]))
    text = f"{lead.title}\n{entry.summary}"
    keywords = tuple(word for word in words if re.fullmatch(r"[\w -]{2,40}", word) and mentions(text, word))
    lead = replace(
        lead,
        kind=label[1].lower(),
        quality=float(label[2]),
        keywords=keywords[:MOST_KEYWORDS] or lead.keywords,
    )
    return replace(entry, reports=(lead, *entry.reports[1:]))
