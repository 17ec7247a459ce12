import pytest

from config.errors import DaybriefError
from config.settings_file import load_settings, mistyped_variables, save_settings

CLEAN = '# 我的设置\ntelegram_token = "12:ab"\nowners = "telegram:42,discord:7"\nstory_open_days = 3\n'


def write(home, content):
    home.mkdir(exist_ok=True)
    (home / "settings.toml").write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("gbk"),
        'DAYBRIEF_TELEGRAM_TOKEN=" 12:ab "\nOwners = ["Telegram: 42", "discord:7"]\nstory-open-days = "3"',
    ],
)
def test_a_file_is_read_however_it_was_saved(home, content):
    write(home, content)
    settings = load_settings()
    assert settings.telegram_token.get_secret_value() == "12:ab"
    assert (settings.owners, settings.story_open_days) == (("telegram:42", "discord:7"), 3)


def test_the_environment_overrides_the_file_unless_it_is_empty(home, monkeypatch):
    write(home, CLEAN)
    monkeypatch.setenv("DAYBRIEF_STORY_OPEN_DAYS", "9")
    monkeypatch.setenv("DAYBRIEF_TELEGRAM_TOKEN", "")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "someone-else's")
    settings = load_settings()
    assert (settings.story_open_days, settings.cloud_api_key) == (9, None)
    assert settings.telegram_token.get_secret_value() == "12:ab"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('telegram_tokn = "hush"', "Did you mean telegram_token?"),
        ("telegram_token = hush", "line 1"),
        ('story_open_days = "hush"', "story_open_days is not valid"),
        ('owners = "hush"', "telegram:42"),
        ('owners = "telegram:1"\nOWNERS = "hush"', "twice"),
    ],
)
def test_a_mistake_is_named_without_showing_the_value(home, content, said):
    write(home, content)
    with pytest.raises(DaybriefError) as raised:
        load_settings()
    assert said in str(raised.value)
    assert "hush" not in str(raised.value)


def test_a_file_that_is_not_text_is_not_taken_for_an_empty_one(home):
    write(home, CLEAN.encode() + b"\x81\x00\xff\x8d" * 5)
    with pytest.raises(DaybriefError, match="not a text file"):
        load_settings()


def test_the_file_cannot_move_the_home_unnoticed(home, monkeypatch):
    write(home, 'home = "/somewhere/else"')
    assert load_settings().home == home
    monkeypatch.delenv("DAYBRIEF_HOME")
    with pytest.raises(DaybriefError, match="Set DAYBRIEF_HOME"):
        load_settings(home)


def test_a_home_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(DaybriefError, match="taken"):
        save_settings(tmp_path / "taken", {})


def test_a_mistyped_variable_is_named_with_the_nearest(monkeypatch):
    monkeypatch.setenv("DAYBRIEF_DISCROD_TOKEN", "x")
    assert [str(mistake) for mistake in mistyped_variables()] == [
        "There is no setting DAYBRIEF_DISCROD_TOKEN. Did you mean DAYBRIEF_DISCORD_TOKEN?"
    ]


def test_saving_keeps_the_rest_and_is_private(home):
    write(home, CLEAN)
    save_settings(home, {"telegram_token": "34:cd"})
    path = home / "settings.toml"
    assert "# 我的设置" in path.read_text(encoding="utf-8")
    assert (load_settings().telegram_token.get_secret_value(), load_settings().story_open_days) == (
        "34:cd",
        3,
    )
    assert path.stat().st_mode & 0o077 == 0
