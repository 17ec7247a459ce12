"""A quick first look for subjects, so that exact matching is spent on few of a day's headlines."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from pipeline.text.names import forms_of, known_names
from pipeline.text.terms import simplified


class _Skeletons(dict[int, str | None]):
    """Each character as a plain lower-case letter or digit, or as nothing. Filled as characters are met."""

    def __missing__(self, code: int) -> str | None:
        plain = simplified(unicodedata.normalize("NFKD", chr(code)).casefold())
        self[code] = skeleton = "".join(filter(str.isalnum, plain)) or None
        return skeleton


_SKELETONS = _Skeletons({ord("™"): None})


class SubjectPrefilter:
    """It may pass a text that mentions none of the subjects, but stops none that mentions one."""

    def __init__(self, subjects: Iterable[str]) -> None:
        forms = {form.translate(_SKELETONS) for subject in subjects for form in _forms(subject)}
        self._pattern = re.compile("|".join(map(re.escape, sorted(forms))))

    def passes(self, text: str) -> bool:
        return self._pattern.search(text.translate(_SKELETONS)) is not None


def _forms(subject: str) -> Iterator[str]:
    written = simplified(subject.strip())
    yield written
    for name in {
        name.key for case in (written, written.title(), written.upper()) for name in known_names(case)
    }:
        yield from forms_of(name)
