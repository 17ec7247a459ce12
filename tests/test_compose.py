"""Docker Compose reads each documented `.env`. No container is started."""

import json
import os
import re
import shutil
import subprocess

import pytest

from config.settings_file import environment_settings
from tests.references import DOCS

HOSTED, LOCAL = {"postgres", "chroma", "worker"}, {"ollama", "ollama-pull"}


@pytest.fixture(scope="module")
def compose():
    for command in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]):
            version = subprocess.run([*command, "version", "--short"], capture_output=True, text=True)
            if version.returncode == 0 and not version.stdout.startswith("1."):
                return command
    pytest.skip("needs Docker Compose 2.24 or later")


def documented():
    """The lines that the docs have users put in `.env`."""
    operations, scaling = ((DOCS / f"{page}.md").read_text("utf-8") for page in ("operations", "scaling"))
    [row] = [line for line in operations.splitlines() if line.startswith("| add a local language model")]
    hosted = re.search(r"```sh\n(COMPOSE_PROFILES=hosted\n.*?)```", scaling, re.DOTALL)[1].split()
    local = re.findall(r"`([A-Z_]+=\S+)`", row)
    both = re.findall(r"`(COMPOSE_PROFILES=\S+,\S+)`", scaling)
    return {"plain": [], "hosted": hosted, "local": local, "both": hosted + local + both}


@pytest.mark.parametrize(
    ("combination", "added"),
    [("plain", set()), ("hosted", HOSTED), ("local", LOCAL), ("both", HOSTED | LOCAL)],
)
def test_a_documented_combination_starts_its_services(compose, tmp_path, monkeypatch, combination, added):
    for file in (DOCS.parent / "docker").glob("compose*.yaml"):
        shutil.copy(file, tmp_path)
    (tmp_path / ".env").write_text("\n".join(documented()[combination]))
    clean = {name: value for name, value in os.environ.items() if name in ("PATH", "HOME")}
    printed = subprocess.check_output([*compose, "config", "--format", "json"], cwd=tmp_path, env=clean)
    services = json.loads(printed)["services"]
    assert set(services) == {"daybrief"} | added

    for name in {"daybrief", "worker"} & set(services):
        with monkeypatch.context() as patch:
            for variable, value in services[name]["environment"].items():
                patch.setenv(variable, value)
            settings = environment_settings(tmp_path / "home")
        if added >= HOSTED:
            password = services["postgres"]["environment"]["POSTGRES_PASSWORD"]
            assert (
                password
                and f":{password}@postgres/" in services[name]["environment"]["DAYBRIEF_DATABASE_URL"]
            )
        if added >= LOCAL and name == "daybrief":
            assert settings.local_url == "http://ollama:11434"
            assert services["ollama-pull"]["command"] == ["pull", settings.local_model]
            assert "instruct" in settings.local_model


def test_nothing_recommends_the_flag_that_drops_the_other_profiles():
    for file in [*DOCS.glob("*.md"), *(DOCS.parent / "docker").glob("*.yaml")]:
        assert "compose --profile" not in file.read_text("utf-8"), file.name
