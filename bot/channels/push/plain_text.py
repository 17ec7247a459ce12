"""A briefing as plain text, with each link's address on the line below it."""

from collections.abc import Callable, Iterable, Sequence

from bot.messages.message import Block, Line, Span


def as_text(blocks: Sequence[Block], spans: Callable[[Line], Iterable[Span]]) -> str:
    def written(line: Line) -> str:
        pieces = list(spans(line))
        links = [span.url for span in pieces if span.url and span.url != span.text]
        return "\n".join(["".join(span.text for span in pieces).strip(), *links])

    return "\n\n".join(
        "\n".join(written(line) for line in (block.title, *block.lines, *block.folded) if line)
        for block in blocks
    )
