"""Reports that look alike, in a home that has no others."""

from pathlib import Path

import pytest

GROUPS = [
    pytest.param(label == "together", [line.partition(" | ")[::2] for line in lines], id=f"{label}-{n}")
    for n, (label, *lines) in enumerate(
        map(str.splitlines, Path(__file__).with_name("look_alikes.txt").read_text("utf-8").split("\n\n")[1:])
    )
]


@pytest.mark.parametrize(("is_one", "reports"), GROUPS)
def test_another_place_person_or_matter_is_another_story_but_another_toll_is_not(seeder, is_one, reports):
    seeder.file_all([(f"Outlet {n}", *report) for n, report in enumerate(reports)])
    seeder.fold()
    assert len(seeder.groups()) == (1 if is_one else len(reports))
