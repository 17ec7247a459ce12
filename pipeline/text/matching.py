"""Whole-word matching of a muted or followed subject, in any case or script."""

import re


def mentions(text: str, subject: str) -> bool:
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(subject.casefold())}(?![a-z0-9])", text.casefold()))
