"""A briefing in a model's words: its headlines, summaries and overview."""

import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from pipeline.briefing.editor.entry_text import gist, is_private
from pipeline.briefing.editor.summaries import summarised
from pipeline.briefing.entry import Briefing, Entry
from pipeline.llm.batches import Item, Question, ask_each
from pipeline.llm.call_queue import AT_ONCE
from pipeline.llm.checker.citations import may_show, read_cited, supported
from pipeline.llm.checker.sentence import objection
from pipeline.llm.gateway import Gateway
from pipeline.llm.job import Job, never_failing
from pipeline.llm.prompt import (
    CITE,
    DATA_RULE,
    FAITHFUL,
    Passage,
    Prompt,
    cleaned,
    gives_orders,
    language_rule,
)
from pipeline.llm.routing import choose
from pipeline.progress import Progress, no_progress
from pipeline.text.language import language_of
from storage.tables.chats import Chat

OVERVIEW_LINES = 2
OVERVIEW_STORIES = 6
MOST_HEADLINES = 60


def write(
    llm: Gateway,
    chat: Chat,
    briefing: Briefing,
    *,
    overview: bool = True,
    deadline: float | None = None,
    progress: Progress = no_progress,
) -> Briefing:
    """Whatever a model does not deliver in time, or that fails its check, stays as it was built."""
    model = choose(llm.settings, "summaries")
    if model is None:
        return briefing
    job = Job(llm, chat, deadline or time.monotonic() + llm.settings.briefing_wait_seconds)
    built, language = briefing, briefing.language
    progress("models.writing", 0, len(built.entries))
    with never_failing():
        titles = _headlines(job, [*built.entries, *built.starred, *built.more_coverage], language)
        briefing = replace(
            built,
            entries=_retitled(built.entries, titles),
            starred=_retitled(built.starred, titles),
            more_coverage=_retitled(built.more_coverage, titles),
        )
    with never_failing():
        if overview and len(built.entries) > 1:
            briefing = replace(briefing, overview=_overview(job, built.entries, language) or built.overview)

    def summarise(entry: Entry) -> Entry:
        with never_failing():
            return summarised(job, entry, language)
        return entry

    entries = []
    with ThreadPoolExecutor(AT_ONCE[model.place]) as pool:
        for entry in pool.map(summarise, briefing.entries):
            entries.append(entry)
            progress("models.writing", len(entries), len(built.entries))
    return replace(briefing, entries=tuple(entries))


def _retitled(entries: Sequence[Entry], titles: dict[str, str]) -> tuple[Entry, ...]:
    return tuple(replace(entry, title=titles.get(entry.title, entry.title)) for entry in entries)


def _headlines(job: Job, entries: Sequence[Entry], language: str) -> dict[str, str]:
    """Each is cached by itself, so it reads the same in every briefing, recap and chat."""
    foreign = [entry for entry in entries if language_of(entry.title) != language][:MOST_HEADLINES]
    question = Question(
        "summaries",
        f"Translate each headline, adding nothing. {language_rule(language)} Spell each name one way "
        "throughout, and keep a name's Latin letters unless its translation is well known. "
        "Reply in the form\n1: translation",
        re.compile(".+"),
        90,
    )
    items = [Item(cleaned(entry.title), is_private(job, entry)) for entry in foreign]
    return {
        entry.title: line[0]
        for entry, item, line in zip(foreign, items, ask_each(job, question, items), strict=True)
        if line and may_show(line[0], language) and not objection(line[0], item.text)
    }


def _overview(job: Job, entries: Sequence[Entry], language: str) -> tuple[str, ...] | None:
    """Drawn from the articles' own words, so that no model's error is another's evidence."""
    top = [e for e in entries if not gives_orders(gist(e))][:OVERVIEW_STORIES]
    public = [entry for entry in top if not is_private(job, entry)]
    model = choose(job.settings, "summaries", private=len(public) < len(top))
    if model is None:
        top, model = public, choose(job.settings, "summaries")
    passages = tuple(Passage("", gist(e)) for e in top)
    for count in range(len(passages), 1, -1):
        prompt = Prompt(
            f"You write the opening of a news briefing. {FAITHFUL} {DATA_RULE}",
            f"Give an overview of the main news in {OVERVIEW_LINES} short sentences. "
            + language_rule(language, (passage.text for passage in passages[:count]))
            + f" {CITE}",
            250,
            passages[:count],
        )
        if model and prompt.fits(job.settings, model):
            claims = job.ask(
                model, prompt, lambda reply: supported(read_cited(reply), passages, language) or None
            )
            return tuple(claim.text for claim in claims or ())[:OVERVIEW_LINES]
    return None
