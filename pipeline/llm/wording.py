"""What the prompts that write sentences have in common."""

from collections.abc import Iterable

from pipeline.text.facts import normalised
from pipeline.text.language import language_of
from pipeline.text.names import forms_of, known_names

MOST_HINTS = 12

FAITHFUL = (
    "Use only what the sources state, and add no name or year that they lack. "
    "Copy figures and dates: do not add up, convert or guess. "
    "Write plain text, with no link, list or heading."
)
CITE = "Put each sentence on its own line, and end it with the number of every passage it uses, like [1][3]."


def language_rule(language: str, texts: Iterable[str] = (), *, traditional: bool = False) -> str:
    """Names the language, and fixes the translation of well-known names so that it never varies."""
    script = "Traditional" if traditional else "Simplified"
    rule = f"Write in {f'{script} Chinese' if language == 'zh' else 'English'}."
    foreign = [normalised(text) for text in texts if language_of(text) != language]
    hints = {
        name.key: f"{text[name.start : name.end]} = {form}"
        for text in foreign
        for name in known_names(text)
        if (form := next((f for f in forms_of(name.key) if language_of(f) == language), None))
    }
    if hints:
        rule += f" Names: {'; '.join(list(hints.values())[:MOST_HINTS])}."
    if foreign and language == "zh":
        rule += " Leave a name in Latin letters unless its Chinese form is well known."
    return rule
