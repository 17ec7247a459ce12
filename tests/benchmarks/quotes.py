"""The share of random quotes from a briefing of real articles that are traced to the right passage."""

import random
import textwrap
from pathlib import Path
from statistics import mean

from pipeline.answers.quote_matching import Shown, trace
from storage.queries.reader import archive as stored
from tests.benchmarks.answers import archive, rows, say

SETS = ("stories-en-outlets", "stories-zh-2023", "stories-mixed-2023")
QUOTES_OF_A_KIND = 300
STORIES_A_BRIEFING = 10


def run(data: Path) -> dict:
    articles = {row["id"]: row for name in SETS for row in rows(data, name, "articles")}
    with archive(list(articles.values()), indexed=False) as app:
        blocks = say(app, "/brief --dry-run --limit 100").blocks
        stories = [
            Shown(block.text(), s.title, s.story_id, s.article_ids, s.excerpts)
            for block in blocks
            if (s := block.subject) and s.excerpts
        ]
        chance = random.Random(1)
        results = {
            kind.__name__: mean(
                kind(app, chance, chance.sample(stories, STORIES_A_BRIEFING)) for _ in range(QUOTES_OF_A_KIND)
            )
            for kind in (selected, reflowed, across_two_stories, pasted_from_the_article, pasted_with_a_slip)
        }
    return results | {"all": mean(results.values())}


def selected(app, chance, briefing, change=lambda text: text):
    story = chance.choice(briefing)
    excerpt = chance.choice([e for e in story.excerpts if e.text in story.text] or story.excerpts)
    start, end = selection(chance, excerpt.text)
    traced = trace(app.db, 1, change(excerpt.text[start:end]), briefing)
    return lands_on(traced, excerpt.article_id, excerpt.start + start, excerpt.start + end)


def reflowed(app, chance, briefing):
    def change(text):
        return textwrap.fill(text.translate(str.maketrans("“”’，：—", '""\',:-')).upper(), 25)

    return selected(app, chance, briefing, change)


def across_two_stories(app, chance, briefing):
    """From inside one story's last sentence, over its outlets, into the next story's first."""
    at = chance.randrange(len(briefing) - 1)
    one, two = briefing[at : at + 2]
    last, first = ([e for e in s.excerpts if e.text in s.text] for s in (one, two))
    if not (last and first):
        return across_two_stories(app, chance, chance.sample(briefing, len(briefing)))
    last, first = last[-1], first[0]
    start, end = selection(chance, last.text)[0], selection(chance, first.text)[1]
    quote = (
        f"{one.text[one.text.index(last.text) + start :]}\n\n{two.text[: two.text.index(first.text) + end]}"
    )
    traced = trace(app.db, 1, quote, briefing)
    return lands_on(traced, last.article_id, last.start + start, last.end) and lands_on(
        traced, first.article_id, first.start, first.start + end
    )


def pasted_from_the_article(app, chance, briefing, change=lambda text: text):
    """With no message replied to. Another article that has the very same words is as right."""
    with app.db.read() as session:
        [article] = stored.documents(session, 1, [chance.choice(briefing).excerpts[0].article_id])
    paragraphs = [part for part in article.text.split("\n\n") if len(part) > 80] or [article.text]
    paragraph = chance.choice(paragraphs)
    quote = paragraph[slice(*selection(chance, paragraph, least=2))]
    return any(
        lands_on(traced, document.id, start, start + len(quote))
        for traced in [trace(app.db, 1, change(quote))]
        for document in [passage.document for passage in traced]
        if (start := document.text.find(quote)) >= 0
    )


def pasted_with_a_slip(app, chance, briefing):
    def change(text):
        at = chance.randrange(len(text))
        return text[:at] + text[at + 1 :]

    return pasted_from_the_article(app, chance, briefing, change)


def selection(chance, text, least=1):
    """At least 24 Latin or 8 Chinese characters, times `least`, cut anywhere."""
    shortest = min(len(text), least * (24 if len(text.encode()) < 2 * len(text) else 8))
    size = chance.randint(shortest, max(shortest, min(len(text), 200)))
    start = chance.randint(0, len(text) - size)
    return start, start + size


def lands_on(traced, article_id, start, end):
    """Whether the traced passages cover most of the quoted range."""
    spans = [passage.span for passage in traced if passage.document.id == article_id]
    return sum(max(0, min(end, last) - max(start, first)) for first, last in spans) > (end - start) / 2
