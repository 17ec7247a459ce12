"""Fits the models that read a reply: `python -m tests.training.fit_intents`. `--check` cross-validates.

The examples in replies/ are model-written and model-labelled. In them, @ stands for any way of naming a story
that references.txt lists, and {braces} mark the argument.
A new kind of reply is a new [label] with examples.
"""

import random
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import rjieba

from config.settings import Settings
from pipeline.models.embedder import Embedder
from pipeline.replies import slots
from pipeline.replies.intent import FACT, FOLLOW_UP, MOST_TOKENS, Intent, sample_of
from pipeline.replies.models import FOLDER
from pipeline.text.terms import has_unspaced
from tests.training.text_classifier import fit, read_examples, save

EXAMPLES = Path(__file__).with_name("replies")
# The arguments of these are values of their own sort. All others are topics, and can stand for one another.
VALUES = {
    "times",
    "days",
    "days_off",
    "zone",
    "length",
    "language",
    "translate",
    "add",
    "remove",
    "define",
    "why",
}
ARGUMENT = re.compile(r"\{.*?\}")
SMALL_TALK = ("thanks", "yes", "no", "help")
HEADLINES = Path(__file__).with_name("headlines") / "major_report.txt"
# By whether it is Chinese, and whether it opens the question. * is the word that was there.
ASKING = {
    (False, True): "who|what|which *|which country|which company|why did *|when did *|how did *|where did *",
    (False, False): "what|which *|whom|* where|* in which year|* for what reason|how many *",
    (True, True): "谁|什么|哪个*|哪家公司|哪个国家|*为什么|*何时|*是怎样|*在哪里",
    (True, False): "什么|哪个*|谁|多少*|*了吗|*的是什么|*的时间|*的原因是什么",
}
FOLDS = 5


class Typed(NamedTuple):
    """One way that an example may be typed."""

    example: str
    kind: str
    text: str
    references: list
    argument: tuple


def variants(turns=4, any_words=False):
    """Each example as it stands, then with other references, arguments and padding.

    With `any_words`, a topic is often a scrap of some sentence, so that its place must give it away.
    """
    draw, parts = random.Random(0), defaultdict(list)
    for part, name in read_examples(EXAMPLES / "references.txt", EXAMPLES / "padding.txt"):
        parts[name].append(part)
    for language in ("en", "zh"):

        def any_of(name, language=language):
            return draw.choice(parts[f"{name}_{language}"])

        examples = read_examples(*sorted(EXAMPLES.glob(f"*.{language}.txt")))
        of_a_story = {kind for _, kind in read_examples(EXAMPLES / f"stories.{language}.txt")}
        of_a_story |= {FOLLOW_UP, "save", "read", "translate", "follow", "like", "dislike"}
        arguments = defaultdict(list)
        for text, kind in examples:
            arguments[kind in VALUES and kind] += ARGUMENT.findall(text)
        if any_words:
            arguments[False] += _scraps(draw, language, len(arguments[False]) * 2)
        for example, kind in examples:
            for turn in range(turns if kind not in SMALL_TALK else 1):
                text = example
                if turn and "{" in text:
                    text = text.replace(
                        ARGUMENT.search(text)[0], draw.choice(arguments[kind in VALUES and kind])
                    )
                elif turn % 2 and kind in of_a_story and "@" not in text:
                    text = any_of("story").replace("*", text)
                while "@" in text:
                    form = f"⟦{any_of('number')}⟧"
                    if turn % 4 == 2 and example.count("@") == 1:
                        form = any_of("pointer")
                    elif turn % 4 == 3 and kind in of_a_story and "{" not in text:
                        subject = draw.choice([f"{{{any_of('subject')}}}", draw.choice(arguments[False])])
                        form = ARGUMENT.sub(subject, any_of("description"))
                    text = text.replace("@", form, 1)
                if turn and (text == example or draw.random() < 0.4):
                    text = any_of("any").replace("*", text)
                yield _unmarked(example, kind, slots.plain(text))


def quiz_questions():
    """Headlines with a question word in the place of another: the subjects of facts have no end."""
    draw = random.Random(0)
    for headline, _ in read_examples(HEADLINES):
        is_chinese = has_unspaced(headline)
        words = rjieba.cut(headline) if is_chinese else headline.split()
        if len(words) > 4:
            at = draw.choice([0, len(words) - 1])
            words[at] = draw.choice(ASKING[is_chinese, at == 0].split("|")).replace("*", words[at])
            yield _unmarked(headline, FACT, slots.plain(("" if is_chinese else " ").join(words)))


def _scraps(draw, language, count):
    texts = [t for t, _ in read_examples(EXAMPLES / "sentences.txt") if has_unspaced(t) == (language == "zh")]
    for text in draw.choices(texts, k=count):
        words = re.findall("[一-鿿]" if language == "zh" else "[A-Za-z]+", text)
        start = draw.randrange(len(words) - 1)
        if language == "zh":
            yield f"{{{''.join(words[start : start + draw.randint(2, 7)])}}}"
        else:
            scrap = words[start : start + draw.randint(1, 5)]
            content = [at for at, word in enumerate(scrap) if len(word) > 3]
            if content:
                yield f"{{{' '.join(scrap[content[0] : content[-1] + 1])}}}"


def _unmarked(example, kind, marked):
    text, references, argument, start = "", [], (0, 0), 0
    for character in marked:
        if character in "⟦{":
            start = len(text)
        elif character == "⟧":
            references.append((start, len(text)))
        elif character == "}":
            argument = (start, len(text))
        else:
            text += character
    return Typed(example, kind, text, references, argument)


def fit_references(typed):
    draw = random.Random(0)
    # "Line 5" and "Windows 11" name no story, and few examples have such a number.
    numbered = []
    for one in typed:
        if one.argument[1] and one.kind not in VALUES and not one.references and draw.random() < 0.15:
            end, gap = one.argument[1], "" if has_unspaced(one.text) else " "
            numbered.append(one._replace(text=f"{one.text[:end]}{gap}{draw.randint(1, 20)}{one.text[end:]}"))
    topics = [one.text[slice(*one.argument)] for one in numbered]
    for one in typed:
        if one.kind == FOLLOW_UP and len(one.references) == 1 and draw.random() < 0.15:
            (start, end), is_chinese = one.references[0], has_unspaced(one.text)
            topic = draw.choice([topic for topic in topics if has_unspaced(topic) == is_chinese])
            name = f"{topic}{'' if is_chinese else ' '}{draw.randint(1, 20)}"
            numbered.append(one._replace(text=one.text[:start] + name + one.text[end:], references=[]))
    samples, labels = [], []
    for one in [*typed, *numbered]:
        for found, sample in slots.numerals(one.text):
            samples.append(sample)
            labels.append(
                "story" if any(a < found.end and found.start < b for a, b in one.references) else "other"
            )
    return fit(samples, labels, penalty=0.03, min_count=4)


def fit_arguments(typed):
    samples, labels = [], []
    for one in typed:
        if one.kind not in (FACT, "off_topic", "needs_model", *SMALL_TALK):
            text = slots.pointing(one.text, one.references)
            start = text.rfind(wanted) if (wanted := one.text[slice(*one.argument)]) else 0
            for span, sample in slots.tokens(text, one.kind):
                samples.append(sample)
                labels.append("argument" if start <= sum(span) / 2 < start + len(wanted) else "other")
    return fit(samples, labels, penalty=0.05, min_count=6)


def fit_intents(typed, vectors, embedder):
    samples = [sample_of(one.text, one.references) for one in typed]
    # Factual questions are far more varied than any examples, so whatever is unfamiliar should count as one.
    # Small talk has no variants.
    weights = [2 if one.kind in (FACT, FOLLOW_UP) else 4 if one.kind in SMALL_TALK else 1 for one in typed]
    kinds = [one.kind for one in typed]
    return fit(
        samples,
        kinds,
        vectors,
        embedder,
        penalty=0.04,
        min_count=3,
        vector_scale=1.5,
        levels=15,
        weights=weights,
    )


def cross_validate(typed, vectors, embedder):
    """All the variants of one example are held out together."""
    right = defaultdict(list)
    for fold in range(FOLDS):
        held = [crc32(one.example.encode()) % FOLDS == fold for one in typed]
        rest = [one for one, is_held in zip(typed, held, strict=True) if not is_held]
        intents = fit_intents(rest, vectors[[not is_held for is_held in held]], embedder)
        references, arguments = fit_references(rest), fit_arguments(rest)
        for one, vector in ((typed[at], vectors[at]) for at, is_held in enumerate(held) if is_held):
            for name, given in (("kind", vector), ("kind, by wording alone", None)):
                chances = intents.probabilities(sample_of(one.text, one.references), given)
                kind = Intent("", chances).kind
                right[name].append(kind == one.kind or {kind, one.kind} == {FACT, FOLLOW_UP})
            if any(slots.numerals(one.text)):
                right["references"].append(len(slots.references(references, one.text)) == len(one.references))
            if one.argument[1] and not one.references:
                right["argument"].append(slots.argument(arguments, one.text, one.kind) == one.argument)
    return {name: round(sum(found) / len(found), 3) for name, found in right.items()}


def main(embedder):
    typed = [*variants(), *quiz_questions()]
    vectors = embedder.embed([sample_of(one.text, one.references).text for one in typed], MOST_TOKENS)
    if "--check" in sys.argv:
        print(cross_validate(typed, vectors, embedder.name))
        return
    save(fit_references(list(variants(8, any_words=True))), FOLDER / "references.npz")
    save(fit_arguments(list(variants(any_words=True))), FOLDER / "arguments.npz")
    save(fit_intents(typed, vectors, embedder.name), FOLDER / "intents.npz")


if __name__ == "__main__":
    main(Embedder(Settings()))
