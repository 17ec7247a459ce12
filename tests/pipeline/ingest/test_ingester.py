import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from sqlmodel import select

from pipeline.ingest.subscribe import add
from pipeline.sources.feed_address import FeedAddress
from storage.queries.messaging import chats
from storage.tables.articles import Article, Stage
from tests.support.stand_ins.origin import item, page, prose, rss


@pytest.mark.parametrize("slow", ["/feed", "/report"])
@pytest.mark.parametrize("everything", [False, True])
def test_a_fetch_waits_for_what_the_service_began_first(app, origin, slow, everything):
    asked, answer = threading.Event(), threading.Event()
    bodies = {"/feed": rss(item("Harbour dues", f"{origin.base}/report")), "/report": page(prose("dues"))}

    def held_back(_):
        asked.set()
        answer.wait(60)
        return bodies[slow]

    for path, reply in (bodies | {slow: held_back}).items():
        origin.serve(path, reply)
    with app.db.write() as session:
        added = add(session, chats.TERMINAL_ID, [FeedAddress.typed(f"{origin.base}/feed")]).added

    def fetch_and_look():
        app.ingester.fetch(None if everything else added)
        with app.db.read() as session:
            return session.exec(select(Article.stage)).all()

    with ThreadPoolExecutor() as threads:
        threads.submit(app.ingester.poll_due)
        assert asked.wait(60)
        stages = threads.submit(fetch_and_look)
        wait([stages], timeout=0.5)
        answer.set()
        assert stages.result() == [Stage.READY]
