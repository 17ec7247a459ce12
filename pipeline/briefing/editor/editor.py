"""What a briefing asks of a language model. There is an editor only where a model is set up."""

from collections.abc import Sequence

from pipeline.briefing.editor.review import review
from pipeline.briefing.editor.rewrite import write
from pipeline.briefing.entry import Briefing, Entry
from pipeline.llm.gateway import Gateway
from pipeline.progress import Progress, no_progress
from pipeline.stories.story_similarity import StorySimilarity
from storage.tables.chats import Chat


class Editor:
    def __init__(self, llm: Gateway, similarity: StorySimilarity) -> None:
        self._llm = llm
        self._similarity = similarity

    def review(self, chat: Chat, entries: list[Entry], length: int, deadline: float) -> list[Entry]:
        return review(self._llm, self._similarity, chat, entries, length, deadline)

    def write(
        self,
        chat: Chat,
        briefing: Briefing,
        *,
        overview: bool = True,
        deadline: float | None = None,
        progress: Progress = no_progress,
    ) -> Briefing:
        return write(self._llm, chat, briefing, overview=overview, deadline=deadline, progress=progress)

    def write_entries(self, chat: Chat, entries: Sequence[Entry], progress: Progress) -> Sequence[Entry]:
        """For entries shown outside a briefing, which get no overview."""
        briefing = Briefing(chat.language, tuple(entries))
        return self.write(chat, briefing, overview=False, progress=progress).entries
