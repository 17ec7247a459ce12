"""Decides what a reply wants. Its kinds are the labels of the examples in tests/training/replies/."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pipeline.models.checkpoint import ModelError
from pipeline.models.text_classifier import LONGEST_TEXT, Sample
from pipeline.replies import slots
from pipeline.replies.models import classifier
from pipeline.text.language import written_language
from pipeline.text.terms import STEMMED

if TYPE_CHECKING:
    from pipeline.models.embedder import Embedder

FACT, FOLLOW_UP = "fact", "follow_up"  # A question that stands alone, and one that needs its story.
QUESTIONS = (FACT, FOLLOW_UP)
MOST_TOKENS = 48
# The examples do not say what each was a reply to. These are unlikely in a reply to one story.
_OF_ALL_THE_NEWS = ("digest", "topic", "brief", "latest", "recap", "off_topic")
_UNLIKELY = 0.2
_DOUBTFUL, _BEYOND_DOUBT = 0.1, 0.9  # The chance that a number names a story, or of a kind.


@dataclass(frozen=True)
class Intent:
    text: str
    chances: dict[str, float]  # By kind.
    references: Sequence[slots.Reference] = ()
    settled: str = ""  # The kind, if something other than the chances decided it.

    @property
    def likeliest(self) -> list[str]:
        return sorted(self.chances, key=lambda kind: (-self.chance(kind), -self.chances[kind]))

    @property
    def kind(self) -> str:
        return self.settled or self.likeliest[0]

    def chance(self, kind: str) -> float:
        """The two kinds of factual question count together against the others."""
        return sum(self.chances[each] for each in (QUESTIONS if kind in QUESTIONS else [kind]))

    @property
    def dependence(self) -> float:
        """How likely it is that, as a question, it needs what came before."""
        return self.chances[FOLLOW_UP] / max(self.chance(FACT), 1e-9)

    @property
    def question(self) -> str:
        """The text without the stories that it names."""
        text = self.text
        for start, end, _ in reversed(self.references):
            text = f"{text[:start].rstrip()} {text[end:].lstrip(' :：,，-的里裡中')}"
        return text.strip()

    @property
    def argument(self) -> str:
        """The topic, term, value or description of a story that it gives, as typed."""
        typed = slots.pointing(self.text[:LONGEST_TEXT], [reference[:2] for reference in self.references])
        return typed[slice(*slots.argument(classifier("arguments"), slots.plain(typed), self.kind))]

    def with_doubtful_reference(self) -> "Intent":
        """In what must be about a story, even an unlikely number names it."""
        named = slots.references(classifier("references"), slots.plain(self.text[:LONGEST_TEXT]), _DOUBTFUL)
        return replace(self, references=named if self.kind == "merge" else self.references or named[:1])

    def in_reply_to_a_story(self) -> "Intent":
        weighed = {k: p * (_UNLIKELY if k in _OF_ALL_THE_NEWS else 1) for k, p in self.chances.items()}
        return replace(self, chances={kind: p / sum(weighed.values()) for kind, p in weighed.items()})


def read_intent(text: str, embedder: "Embedder | None") -> Intent:
    """Without the embedder that the model was fitted on, it goes by the wording alone."""
    plain, model = slots.plain(text[:LONGEST_TEXT]), classifier("intents")
    named = slots.references(classifier("references"), plain)
    sample = sample_of(plain, [reference[:2] for reference in named])
    vector = None
    with suppress(ModelError):  # Whatever then needs the model says so.
        if embedder and embedder.name == model.embedder:
            vector = embedder.embed([sample.text], MOST_TOKENS)[0]
    intent = Intent(text, model.probabilities(sample, vector), named)
    if _is_third_language(text) and (intent.kind in QUESTIONS or intent.chance(intent.kind) < _BEYOND_DOUBT):
        # The examples are in two languages. A sure request is one of them, with a foreign name in it.
        intent = replace(intent, chances={kind: float(kind == FACT) for kind in intent.chances})
    if named and intent.kind == FACT:  # It has a subject of its own, as "China's first railway" does.
        return replace(intent, references=slots.references(classifier("references"), plain, _BEYOND_DOUBT))
    return intent


def _is_third_language(text: str) -> bool:
    return (language := written_language(text[:LONGEST_TEXT])) == "ja" or language in STEMMED


def sample_of(plain: str, named: Sequence[slots.Span]) -> Sample:
    # People end a question with a mark or not, and use capitals or not, whatever they want.
    text = slots.pointing(plain, named).lower()
    return Sample(text.rstrip("?？!！.。 ") or text, [f"names {min(len(named), 2)}"])
