"""One short verdict for each of many items: asked in batches, and cached item by item."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pipeline.llm.job import Job, cache_key
from pipeline.llm.prompt import DATA_RULE, Passage, Prompt, gives_orders
from pipeline.llm.routing import Model, Task, choose

MOST_IN_A_BATCH = 20
_LINE = re.compile(r"^[ \t*-]*\[?(\d{1,3})[]:：.)|][ :：|*]*(.+)$", re.MULTILINE)


class Item(NamedTuple):
    text: str  # Already cleaned.
    private: bool


class Question(NamedTuple):
    task: Task
    instructions: str
    form: re.Pattern[str]  # Of one item's verdict.
    tokens: int  # That one verdict may take.


def ask_each(job: Job, question: Question, items: Sequence[Item]) -> list[re.Match[str] | None]:
    models = [choose(job.settings, question.task, private=item.private) for item in items]
    keys = [cache_key(model, question.instructions, i.text) for model, i in zip(models, items, strict=True)]
    verdicts = job.recall(keys)
    unasked: defaultdict[Model, dict[str, str]] = defaultdict(dict)
    for model, key, item in zip(models, keys, items, strict=True):
        if model and key not in verdicts and item.text and not gives_orders(item.text):
            unasked[model][key] = item.text
    for model, texts in unasked.items():
        while texts:
            batch = list(texts)[:MOST_IN_A_BATCH]
            while not (prompt := _prompt(question, [texts[key] for key in batch])).fits(job.settings, model):
                if len(batch) == 1:
                    break
                batch.pop()
            if lines := job.ask(model, prompt, lambda reply: _read(question, reply)):
                found = {key: lines.get(number, "") for number, key in enumerate(batch, 1)}
                job.remember(found)
                verdicts |= found
            texts = {key: text for key, text in texts.items() if key not in batch}
    return [question.form.match(verdicts.get(key, "")) for key in keys]


def _prompt(question: Question, texts: list[str]) -> Prompt:
    return Prompt(
        f"{question.instructions}\n{DATA_RULE}",
        f"Reply with {len(texts)} numbered lines, one for each item, and nothing else.",
        question.tokens * len(texts) + 30,
        tuple(Passage("", text) for text in texts),
    )


def _read(question: Question, reply: str) -> dict[int, str] | None:
    return {int(n): line.strip() for n, line in _LINE.findall(reply) if question.form.match(line)} or None
