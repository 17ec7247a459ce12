"""`daybrief doctor`. It changes nothing and never opens Chroma, so it is safe beside the service."""

from collections.abc import Callable, Iterable, Iterator

from bot.channels.registry import check_token
from bot.commands.spec import Invocation
from bot.messages.message import Block, Message, Span
from config.errors import DaybriefError
from config.home import SETTINGS_FILE, home_folder
from config.settings import Settings
from config.settings_file import check_settings, environment_settings, load_settings, mistyped_variables
from config.strings import machine_language, say
from pipeline.sources.mail.mailbox import RECENT_DAYS, open_folder
from pipeline.upkeep import checks
from pipeline.upkeep.checks import CheckResult, Verdict
from storage.database import explain_failure


def doctor(_: Invocation) -> Message:
    settings, findings = _settings()
    examinations: dict[str, Callable[[Settings], Iterable[CheckResult]]] = {
        "home": checks.home,
        "disk": checks.disk,
        "database": checks.database,
        "index": checks.indexes,
        "models": checks.models,
        "tokens": _tokens,
        "mail": _mail,
    }
    rows = [("settings", finding) for finding in findings]
    for area, examine in examinations.items():
        rows += [(area, finding) for finding in _examined(examine, settings)]
    faults = sum(finding.verdict is Verdict.FAULT for _, finding in rows)
    lines = [[Span(f"{f.verdict:<8}{area:<10}", style="bold"), Span(f.text)] for area, f in rows]
    verdict = say(machine_language(), "upkeep.faults" if faults else "upkeep.no_faults", count=faults)
    listed = [{"area": area, "verdict": finding.verdict, "text": finding.text} for area, finding in rows]
    return Message(
        [Block(lines), Block([[Span(verdict)]])],
        data={"ok": not faults, "checks": listed},
        failed=bool(faults),
    )


def _settings() -> tuple[Settings, list[CheckResult]]:
    """With settings that do not load, the rest is checked by what does."""
    home = home_folder()
    findings = [
        CheckResult(Verdict.FAULT, mistake.text(machine_language())) for mistake in mistyped_variables()
    ]
    for load in (load_settings, environment_settings):
        try:
            settings = load(home)
            break
        except (DaybriefError, OSError) as error:
            findings.append(_fault(error))
    else:
        settings = check_settings({"home": home})
    sound = CheckResult.of(Verdict.OK, "upkeep.settings_ok", path=home / SETTINGS_FILE)
    return settings, list(dict.fromkeys(findings)) or [sound]


def _examined(
    examine: Callable[[Settings], Iterable[CheckResult]], settings: Settings
) -> Iterator[CheckResult]:
    try:
        yield from examine(settings)
    except Exception as error:
        yield _fault(error)


def _fault(error: Exception) -> CheckResult:
    if isinstance(error, DaybriefError):
        return CheckResult(Verdict.FAULT, error.text(machine_language()))
    known = explain_failure(error)
    reason = known.values["reason"] if known else type(error).__name__
    return CheckResult.of(
        Verdict.FAULT, "upkeep.not_checked", reason=reason, path=getattr(error, "filename", "") or ""
    )


def _mail(settings: Settings) -> Iterator[CheckResult]:
    if settings.imap_host or settings.imap_user or settings.imap_password:
        with open_folder(settings) as folder:
            count = len(folder.uids())
        yield CheckResult.of(Verdict.OK, "mail.folder_ok", count=count, days=RECENT_DAYS)


def _tokens(settings: Settings) -> Iterator[CheckResult]:
    if not settings.platforms:
        yield CheckResult.of(Verdict.NOTE, "upkeep.no_token")
    for platform in settings.platforms:
        try:
            name = check_token(platform, settings)
            yield CheckResult.of(Verdict.OK, "upkeep.token_ok", platform=platform.title(), name=name)
        except DaybriefError as error:
            yield _fault(error)
