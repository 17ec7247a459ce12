"""Cuts text into a model's tokens."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

SENTENCEPIECE_FILE = "sentencepiece.bpe.model"
_MOST_CHARACTERS_A_TOKEN = 12
# XLM-R's vocabulary is its SentencePiece model's, moved up by one to make room for these.
_START, _END, _UNKNOWN = 0, 2, 3


class Tokens(NamedTuple):
    ids: list[int]
    type_ids: list[int]


class Tokenizer:
    """For XLM-R's 250,000 pieces SentencePiece needs 50 MB and `tokenizers` 330 MB, so it goes first."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._sentencepiece: Any = None
        if (folder / SENTENCEPIECE_FILE).is_file():
            from sentencepiece import SentencePieceProcessor

            self._sentencepiece = SentencePieceProcessor(model_file=str(folder / SENTENCEPIECE_FILE))

    def encode(self, text: str | tuple[str, str], max_tokens: int) -> Tokens:
        """A text, or a pair of texts, between the model's special tokens."""
        if isinstance(text, str):
            text = text[: max_tokens * _MOST_CHARACTERS_A_TOKEN]
            if self._sentencepiece is not None:
                pieces: Sequence[int] = self._sentencepiece.encode(text)[: max_tokens - 2]
                ids = [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END]
                return Tokens(ids, [0] * len(ids))
        from tokenizers import Truncation

        encoding = self._general.encode(
            text, encode_special_tokens=True, padding=None, truncation=Truncation(max_length=max_tokens)
        )
        return Tokens(encoding.ids, encoding.type_ids)

    @cached_property
    def _general(self) -> Any:
        import tokenizers

        return tokenizers.Tokenizer.from_file(str(self._folder / "tokenizer.json")).compile()
