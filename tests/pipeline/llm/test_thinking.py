"""A local model that cannot be told not to think."""

from config.settings_file import load_settings
from tests.support.stand_ins.anthropic import ALWAYS_THINKS


def test_its_replies_are_cut_off_and_doctor_says_why(bench, daybrief, monkeypatch):
    local = bench.serve("ollama", local_model=ALWAYS_THINKS)
    bench.write(bench.entry("chips"))
    assert "models.cut_off" in bench.told()
    monkeypatch.setenv("DAYBRIEF_LOCAL_URL", local.url)
    monkeypatch.setenv("DAYBRIEF_LOCAL_MODEL", ALWAYS_THINKS)
    result = daybrief.attempt("doctor")
    assert result.status == 1 and "thinks aloud" in result.out + result.err


def test_setup_asks_for_another(bench, daybrief, home):
    url = bench.serve("ollama").url
    said = daybrief("setup", stdin=f"\n\n{url}\n{ALWAYS_THINKS}\n{url}\nsmall\n")
    assert "thinks aloud" in said
    assert load_settings(home).local_model == "small"
