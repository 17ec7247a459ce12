"""`daybrief move`: takes an embedded home to PostgreSQL and a Chroma server."""

from bot.commands.spec import Invocation
from bot.commands.upkeep.exclusive import exclusive_access
from bot.messages.message import Message
from config.errors import DaybriefError
from config.home import SETTINGS_FILE
from config.settings_file import check_settings, load_settings, save_settings
from config.strings import machine_language, say
from pipeline.app import App
from pipeline.upkeep.fulltext_repair import repair_fulltext
from storage.database import SQLITE_FILE
from storage.indexes.vectors import IndexUnavailable
from storage.maintenance.move import check_is_empty, copy_home, put_aside
from storage.postgres.locks import without_service
from storage.tables.row import utc_now


def move(typed: Invocation) -> Message:
    """The home goes on as it was unless every row has arrived."""
    present = load_settings()
    given = {f"{name}_url": str(url).strip() for name, url in typed.options.items()}
    hosted = check_settings(dict(present) | given)
    if not (hosted.database_url and hosted.chroma_url):
        raise DaybriefError("hosting.move_where")
    if not ((home := hosted.home) / SQLITE_FILE).exists():
        raise DaybriefError("hosting.nothing_to_move", home=home)
    with exclusive_access(home), App(hosted) as app, without_service(app.db.engine):
        with app.db.read() as session:
            check_is_empty(session)
        try:
            app.vectors.reset()
        except IndexUnavailable as error:
            raise DaybriefError("hosting.no_chroma", cause=error.values.get("cause", "")) from error
        counts = copy_home(home, app.db)
        save_settings(
            home, {"database_url": hosted.database_url.get_secret_value(), "chroma_url": hosted.chroma_url}
        )
        kept = put_aside(home, f"before-move-{utc_now():%Y%m%d-%H%M%S}")
        repair_fulltext(app.db, app.stopping, thorough=True)
    text = say(machine_language(), "hosting.moved", **counts, settings=home / SETTINGS_FILE, kept=kept)
    return Message.of(text, data=counts | {"previous": str(kept)})
