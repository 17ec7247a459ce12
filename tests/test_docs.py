import re

import pytest

from bot.cli.arguments import COMMANDS
from config.settings import Settings
from tests.references import DOCS, refreshed, tables

PAGES = sorted([*DOCS.glob("*.md"), *DOCS.parent.glob("*.md")])


def test_every_reference_table_is_in_the_docs_and_current():
    pages = [path.read_text(encoding="utf-8") for path in PAGES]
    assert all(table in "".join(pages) for table in tables().values()), "Run: python -m tests.references"
    assert all(refreshed(page) == page for page in pages)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_a_page_names_only_what_exists(path):
    page = path.read_text(encoding="utf-8")
    commands = set(re.findall(r"(?:`|^ *|uv run )daybrief ([a-z]+)\b", page, re.MULTILINE))
    variables = {name.lower() for name in re.findall(r"\bDAYBRIEF_(?!TEST_)([A-Z_]+)", page)}
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page)
    assert commands <= set(COMMANDS)
    assert variables <= set(Settings.model_fields)
    assert [link for link in links if not (path.parent / link).exists()] == []
