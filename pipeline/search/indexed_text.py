"""What the full-text index holds of an article."""

from pipeline.text.language import written_language
from pipeline.text.terms import stems, terms
from storage.indexes.fulltext import IndexedText


def indexed_text(
    article_id: int, title: str, text: str, cut: tuple[list[str], list[str]] | None = None
) -> IndexedText:
    """`cut` is the terms of the headline and of the text, if the caller has them already."""
    title_terms, text_terms = cut or (terms(title), terms(text))
    language = written_language(text or title)
    return IndexedText(article_id, title_terms + stems(title, language), text_terms + stems(text, language))
