"""Keeps an entry from saying its headline twice."""

from pipeline.briefing.summary.standalone import leans_back
from pipeline.text.prose import past_dateline
from pipeline.text.terms import has_unspaced, terms

_CUT_HEADLINE = 60  # Characters.
_OPENING = 10
_ECHO = 0.7  # A sentence with this share of its terms in the headline adds nothing to it.


def without_echo(headline: str, sentences: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
    """The headline and the sentences. Some posts take a sentence for their headline, whole or cut short."""
    trimmed = headline[past_dateline(headline, 0, len(headline)) :]
    title = trimmed.rstrip("。.… ")
    rest = title[at:] if sentences and (at := title.find(sentences[0][:_OPENING])) >= _OPENING else ""
    if len(rest) >= _OPENING and has_unspaced(rest) and sentences[0].startswith(rest):
        own = trimmed[:at].strip()  # The text runs on from the real headline, which may stand twice.
        half = own[: len(own) // 2].strip()
        return half if own.endswith(half) else own, sentences
    for sentence in sentences:
        is_cut = (
            sentence.startswith(title) and len(headline) > _CUT_HEADLINE and len(title) > len(sentence) / 3
        )
        if is_cut or sentence.rstrip("。.") in headline:
            shown = sentence if is_cut or sentence == trimmed else headline
            return shown, tuple(s for s in sentences if s != sentence)
    if trimmed.rstrip("”").endswith("。"):  # A first sentence, and so it may have a dateline.
        headline = trimmed
    # The next sentence may need the first, and then an echo is the lesser fault.
    if sentences and _only_repeats(sentences[0], headline) and not any(map(leans_back, sentences[1:2])):
        return headline, sentences[1:]
    return headline, sentences


def _only_repeats(sentence: str, headline: str) -> bool:
    said = set(terms(sentence))
    added = said.difference(terms(headline))
    return len(added) <= (1 - _ECHO) * len(said) and not any(term[0].isdigit() for term in added)
