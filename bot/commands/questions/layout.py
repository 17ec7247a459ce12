"""Lays out an answer as a neutral message."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from bot.commands.news.layout import Layout
from bot.commands.news.next_questions import next_questions
from bot.commands.request import Request
from bot.commands.results import answer_result, unanswered
from bot.messages.message import Block, Button, Line, Message, Span, Subject, in_rows, with_commands
from pipeline.answers.answer import Answer, Statement
from pipeline.answers.text_fragments import link_to
from pipeline.briefing.entry import story_label
from pipeline.search.citation import Citation
from pipeline.text.excerpt import Excerpt

# As the title of a subject, it marks a question that waits for its story to be chosen.
WAITING = "?"
_LACKS = {"define": "replies.no_definition"}
_LABEL_CHARACTERS = 40
_A_YEAR_NEARLY = timedelta(days=300)


def answer_message(
    request: Request, answer: Answer, question: str, about: Subject | None, kind: str = "", lead_in: str = ""
) -> Message:
    """`about` is the subject that an unanswered question keeps. `kind` gets no button, having been asked."""
    notes = [request.say(note) for note in (answer.found * answer.widened, *answer.notes) if note]
    remarks = [lead_in, *notes] if lead_in else notes
    blocks = [Block([[Span(remark, style="italic")] for remark in remarks])] if remarks else []
    if answer.found:
        groups = [[one] for one in answer.statements] if answer.is_overview else [list(answer.statements)]
        blocks += [_statements(request, answer, group, question) for group in groups]
        if kind == "topic":  # Its stories may be new to the chat.
            for block, citation in zip(blocks[-len(groups) :], answer.citations, strict=True):
                block.title = (
                    [] if citation.quote[:20] in citation.title else [Span(citation.title, citation.url)]
                )
    else:
        subject = (
            replace(about, question=question, number=None, text="") if about else Subject(question=question)
        )
        closest = [[Span(f"{_one_line(c)} "), *source_line(request, c)] for c in answer.closest]
        blocks.append(Block([[Span(_unanswered(request, answer, kind))], *closest], subject=subject))
    if any(citation.is_excerpt for citation in answer.citations):  # Most feeds give no more, so it goes last.
        remarks.append(request.say("questions.cites_excerpt"))
        blocks.append(Block([[Span(remarks[-1], style="italic")]]))
    if answer.background:
        label = Span(request.say("models.background"), style="italic")
        blocks.append(Block([[label], [Span(answer.background)]]))
    related = () if answer.found else answer.related
    if related:
        heading = request.say("questions.nearest")
        lines = [[Span(c.title, c.url), Span(f" · {_credit(request, c)}")] for c in related]
        blocks.append(Block(lines, title=[Span(heading)]))
    stories = {citation.story_id: citation for citation in answer.citations}
    story_ids = list(stories) if answer.found else [about.story_id] if about else []
    if len(story_ids) == 1 and (story_id := story_ids[0]):
        buttons = story_buttons(related)[:3] + next_questions(request, story_id, but=kind)
    else:
        buttons = story_buttons(list(stories.values()) if answer.is_overview else related)[:5]
    data = answer_result(answer, _plain_text(request, answer, remarks, kind))
    return Message(blocks, buttons, data=data, askable=True)


def choice_message(request: Request, question: str, subjects: Sequence[Subject]) -> Message:
    """The question waits in the message, since a button has no room for it."""
    text = request.say("questions.which_story")
    buttons = [
        Button(
            _label(f"{s.number}. {s.title}" if s.number else s.title),
            f"ask --story {story_label(s.story_id)}",
        )
        for s in subjects
        if s.story_id
    ][:25]
    block = Block([[Span(text)]], subject=Subject(question=question, title=WAITING))
    data = unanswered(text)
    return Message([block], in_rows(buttons, -(-len(buttons) // 5) or 1), data=data, askable=True)


def plain_message(text: str, command: str | None = None, **fields: Any) -> Message:
    """A reply to `/ask` that cites nothing."""
    data = unanswered(text, command)
    return Message([with_commands(text, {"typed": command or ""})], data=data, **fields)


def source_line(request: Request, citation: Citation, number: str = "") -> Line:
    return [Span(f"{number}{_credit(request, citation)}", link_to(citation.url, citation.quote))]


def story_buttons(citations: Sequence[Citation]) -> list[list[Button]]:
    return [[Button(_label(c.title), f"story {story_label(c.story_id)}")] for c in citations if c.story_id]


def _statements(request: Request, answer: Answer, statements: list[Statement], question: str) -> Block:
    lines = []
    for statement in statements:
        line = [Span(statement.text)]
        for citation in statement.citations:
            line += [Span(" "), *source_line(request, citation, f"[{answer.citations.index(citation) + 1}] ")]
        lines.append(line)
    citations = [citation for statement in statements for citation in statement.citations]
    subject = Subject(
        citations[0].story_id,
        title=citations[0].title,
        article_ids=list(dict.fromkeys(citation.article_id for citation in citations)),
        excerpts=[Excerpt(c.article_id, 0, len(c.quote), c.quote) for c in citations],
        question=question,
    )
    return Block(lines, subject=subject)


def _credit(request: Request, citation: Citation) -> str:
    """Reports of the last day or two show the hour, which tells the later figure from the earlier."""
    age = request.now - citation.published
    form = "year" if age > _A_YEAR_NEARLY else "time" if age < timedelta(days=2) else "day"
    credit = f"{citation.outlet}, {Layout(request.chat).date(citation.published, form)}"
    return request.say("questions.excerpt_of", source=credit) if citation.is_excerpt else credit


def _unanswered(request: Request, answer: Answer, kind: str) -> str:
    if answer.is_partial:
        return request.say("questions.not_searched")
    if answer.closest:
        return request.say("questions.not_sure")
    return request.say(
        "replies.no_stories" if answer.is_overview else _LACKS.get(kind, "questions.not_found")
    )


def _one_line(citation: Citation) -> str:
    return " ".join(citation.quote.split())


def _label(title: str) -> str:
    return title if len(title) <= _LABEL_CHARACTERS else f"{title[: _LABEL_CHARACTERS - 1].rstrip()}…"


def _plain_text(request: Request, answer: Answer, remarks: list[str], kind: str) -> str:
    citations = answer.citations
    lines = [
        f"{statement.text} {''.join(f'[{citations.index(c) + 1}]' for c in statement.citations)}"
        for statement in answer.statements
    ]
    background = [f"{request.say('models.background')}: {answer.background}"] if answer.background else []
    lines = lines or [_unanswered(request, answer, kind), *map(_one_line, answer.closest)]
    return "\n".join([*(remarks + lines if kind else lines + remarks), *background])
