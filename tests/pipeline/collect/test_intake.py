import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from sqlmodel import select

from pipeline.collect.intake import fetch, poll_due
from pipeline.collect.sources import Source
from pipeline.collect.subscribe import add
from storage import chats
from storage.tables.articles import Article, Stage
from tests.stand_ins.origin import item, page, prose, rss


@pytest.mark.parametrize("slow", ["/feed", "/report"])
@pytest.mark.parametrize("everything", [False, True])
def test_a_fetch_waits_for_what_the_service_began_first(room, origin, slow, everything):
    asked, answer = threading.Event(), threading.Event()
    bodies = {"/feed": rss(item("Harbour dues", f"{origin.base}/report")), "/report": page(prose("dues"))}

    def held_back(_):
        asked.set()
        answer.wait(60)
        return bodies[slow]

    for path, reply in (bodies | {slow: held_back}).items():
        origin.serve(path, reply)
    with room.db.write() as session:
        added = add(session, chats.TERMINAL_ID, [Source.typed(f"{origin.base}/feed")]).added

    def fetch_and_look():
        fetch(room, None if everything else added)
        with room.db.read() as session:
            return session.exec(select(Article.stage)).all()

    with ThreadPoolExecutor() as threads:
        threads.submit(poll_due, room)
        assert asked.wait(60)
        stages = threads.submit(fetch_and_look)
        wait([stages], timeout=0.5)
        answer.set()
        assert stages.result() == [Stage.READY]
