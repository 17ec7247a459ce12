"""An answer's quoted sentences and headlines, in the chat's language where it does not read theirs."""

import time
from collections.abc import Iterable
from dataclasses import replace

from pipeline.answers.answer import Answer, Statement
from pipeline.briefing.editor import translation
from pipeline.briefing.editor.translation import Original
from pipeline.llm.gateway import Gateway
from pipeline.llm.job import Job, never_failing
from pipeline.search.citation import Citation
from pipeline.text.language import written_language
from pipeline.text.terms import letters
from storage.tables.chats import Chat


def translated(llm: Gateway, chat: Chat, answer: Answer, *, is_asked: bool) -> Answer:
    """What a model wrote for a typed question stays in that question's language. Quotes stay verbatim."""
    with never_failing():
        job = Job(llm, chat, time.monotonic() + llm.settings.answer_wait_seconds)
        shareable = job.shareable([c.article_id for c in (*answer.citations, *answer.related)])

        def unread(texts: Iterable[tuple[str, Iterable[Citation]]]) -> list[Original]:
            return [
                Original(text, language, any(c.article_id not in shareable for c in citations))
                for text, citations in texts
                if (language := written_language(text)) not in chat.reads
            ]

        said = unread((s.text, s.citations) for s in answer.statements if not is_asked or is_quoted(s))
        texts = translation.sentences(job, said, chat.language, "answers")
        listed = answer.citations if answer.is_overview else [] if answer.found else answer.related
        titles = translation.headlines(job, unread((c.title, [c]) for c in listed), chat.language)

        def retitled(citations: Iterable[Citation]) -> tuple[Citation, ...]:
            return tuple(replace(c, title=titles.get(c.title, c.title)) for c in citations)

        statements = tuple(
            replace(s, text=texts.get(s.text, s.text), citations=retitled(s.citations))
            for s in answer.statements
        )
        return replace(answer, statements=statements, related=retitled(answer.related))
    return answer


def is_quoted(statement: Statement) -> bool:
    shown = letters(statement.text)
    return any(letters(c.quote) in shown or shown in letters(c.title + c.quote) for c in statement.citations)
