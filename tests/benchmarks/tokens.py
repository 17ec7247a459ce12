"""The tokens and the cost of one chat's briefing on a day of 2,000 articles, counted at the stand-in."""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from tests.benchmarks.summaries import articles
from tests.support.stand_ins.anthropic import Messages, count_tokens
from tests.support.stand_ins.sites import Post, Sites

FEEDS = 100
QUESTIONS = 5
DAYS = 30


def run(data: Path, count: int = 2000) -> dict:
    rows = articles(data, "load-mixed")
    # The latest of each language: neighbours in time, so that stories have several reports.
    rows = [
        row for language in ("en", "zh") for row in [r for r in rows if r["lang"] == language][-count // 2 :]
    ]
    with tempfile.TemporaryDirectory() as home, closing(Sites()) as web, closing(Messages()) as api:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("DAYBRIEF_")}
        environment |= api.environment | {"DAYBRIEF_HOME": home, "DAYBRIEF_ALLOW_PRIVATE_HOSTS": "1"}

        def daybrief(*words: str) -> str:
            command = [Path(sys.executable).with_name("daybrief"), *words]
            return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout

        def spent(*words: str) -> tuple[list, float]:
            calls, usd = len(api.calls), api.billed_usd
            daybrief(*words)
            return api.calls[calls:], api.billed_usd - usd

        posts = [Post(row["title"], row["text"], 1 + n % 19, slug=row["id"]) for n, row in enumerate(rows)]
        daybrief("add", *(web.feed(f"Outlet {n}", posts[n::FEEDS]) for n in range(FEEDS)))
        daybrief("fetch")
        at_intake = len(api.calls)
        daybrief("filter", "interests", "science and business, not sport")
        briefing, briefing_usd = spent("brief", "--dry-run")
        daybrief("fetch")
        repeated, _ = spent("brief", "--dry-run")
        stories = json.loads(daybrief("brief", "--json"))["stories"]
        asked = [spent("ask", f"What is known about {story['title']}?") for story in stories[:QUESTIONS]]

    each = sum(count_tokens(f"{row['title']}\n{row['text']}") for row in rows)
    by_task = Counter()
    for call in briefing:
        by_task[call.task] += call.input_tokens
    return {
        "articles": len(rows),
        "tokens_to_summarise_each_article": each,
        "briefing_calls": len(briefing),
        "briefing_tokens_in": by_task.total(),
        "briefing_tokens_out": sum(call.output_tokens for call in briefing),
        "briefing_tokens_in_by_task": dict(by_task),
        "share": round(by_task.total() / each, 4),
        "calls_at_intake": at_intake,
        "calls_for_unchanged_feeds": len(repeated),
        "tokens_in_a_question": sum(call.input_tokens for calls, _ in asked for call in calls) // len(asked),
        "usd_a_month_of_briefings": round(DAYS * briefing_usd, 3),
        f"usd_a_month_of_{QUESTIONS}_questions_a_day": round(DAYS * sum(usd for _, usd in asked), 3),
    }
