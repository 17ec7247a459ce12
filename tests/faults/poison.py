"""Takes the extractor's place in the service's worker processes."""

import os
import threading

import trafilatura  # noqa: F401  Loaded before a task's time starts, which a busy machine would use up.

from pipeline.extract.article import extract_page

POISON = {b"CRASH-THE-EXTRACTOR": os.abort, b"HANG-THE-EXTRACTOR": threading.Event().wait}


def poisoned(body, *arguments, **options):
    """The real extractor, but for pages that carry a poison."""
    for marker, poison in POISON.items():
        if marker in body:
            poison()
    return extract_page(body, *arguments, **options)
