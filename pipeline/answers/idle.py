"""What questions need and a briefing does not, made when there is time."""

from collections.abc import Callable

from pipeline.newsroom import Newsroom, Progress
from pipeline.stories.model_files import first_cached, prepare_model


def index_idle(room: Newsroom, progress: Progress, stop: Callable[[], bool], *, passages: bool = True) -> int:
    """Returns how many articles got passage vectors. What `stop` cuts short goes on at the next call.

    Without `passages`, those vectors are left to another process.
    """
    from pipeline.answers.meaning import PassageIndex
    from pipeline.answers.reranker import Reranker
    from pipeline.stories import vector_index
    from pipeline.stories.embedding import embedding_models
    from pipeline.text import glossary

    if stop():
        return 0
    glossary.prepare()
    if embedding_model := first_cached(embedding_models(room.settings)):
        prepare_model(embedding_model)  # Mends it before anyone needs it.
    vector_index.fill(room, progress, stop)
    room.part(Reranker).fetch(stop)
    return room.part(PassageIndex).fill(progress, stop) if passages and not stop() else 0
