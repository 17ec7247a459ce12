"""`daybrief index`."""

from bot.commands.request import Request
from bot.message import Message, paragraph
from pipeline.answers.idle import index_idle
from pipeline.answers.reranker import Reranker


def index(request: Request) -> Message:
    room = request.room
    done = index_idle(room, request.progress, room.stopping.is_set)
    reranker = room.part(Reranker)
    lines = [
        request.say("questions.indexed", count=done) if done else request.say("questions.nothing_to_index")
    ]
    if reranker.is_missing and reranker.problem:
        lines.append(request.say("questions.no_reranker", cause=reranker.problem.text(request.chat.language)))
    return Message(
        [paragraph(line) for line in lines], data={"articles": done, "reranker": reranker.is_ready}
    )
