import gzip
import shutil
import socket
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest

from config.settings import Settings
from pipeline.http import address_guard
from pipeline.http.client import HttpClient, HttpSession, Login
from pipeline.http.errors import AskedToWait, FetchError, Stopped
from pipeline.http.host_limits import REQUESTS_AT_ONCE, Hosts
from tests.support.certificates import tls_for
from tests.support.stand_ins.origin import Origin, Reply, redirect


def client(allow_private_hosts=True, allowed_hosts=()):
    settings = Settings(allow_private_hosts=allow_private_hosts, allowed_hosts=allowed_hosts)
    db, stop = SimpleNamespace(embedded=True, engine=None), threading.Event()
    return HttpClient(settings, Hosts(db, stop), stop)


@pytest.fixture
def visit():
    with client().visit() as opened:
        yield opened


@pytest.fixture
def dns(monkeypatch):
    """Answers for made-up names. No query leaves the machine."""
    answers, real = {}, socket.getaddrinfo

    def lookup(host, port, *args, **options):
        if host in answers:
            return [entry for address in answers[host] for entry in real(address, port, *args, **options)]
        return real(host, port, *args[:3], **options | {"flags": socket.AI_NUMERICHOST})

    monkeypatch.setattr(socket, "getaddrinfo", lookup)
    return answers


def failure(download, *args):
    with pytest.raises(FetchError) as caught:
        download(*args)
    return caught.value.key.removeprefix("collect.")


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0"),
        *("224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1", "fd00::1", "fec0::1", "ff02::1"),
        *("::ffff:127.0.0.1", "::127.0.0.1", "64:ff9b::10.0.0.1", "2002:c0a8:101::1"),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not address_guard.is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::93.184.216.34"])
def test_public_addresses(address):
    assert address_guard.is_public(address)


@pytest.mark.parametrize("host", ["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "news.test"])
def test_a_private_host_gets_no_request_however_it_is_spelled(origin, dns, host):
    dns["news.test"] = ["127.0.0.1"]
    origin.serve("/feed", "secret")
    assert failure(HttpSession(client(False)).feed, f"http://{host}:{origin.port}/feed") == "private_host"
    assert origin.asked == []


def test_a_redirect_is_checked_against_the_answer_that_it_would_connect_to(
    origin, elsewhere, dns, monkeypatch
):
    verdicts = iter([True, False])
    monkeypatch.setattr(address_guard, "is_public", lambda _: next(verdicts))
    dns["news.test"] = ["127.0.0.1"]
    origin.serve("/feed", redirect(f"http://news.test:{elsewhere.port}/admin"))
    assert failure(HttpSession(client(False)).feed, f"http://news.test:{origin.port}/feed") == "private_host"
    assert (len(origin.asked), elsewhere.asked) == (1, [])


def test_a_redirect_to_another_scheme_is_refused(origin, visit, tmp_path):
    assert failure(visit.feed, origin.serve("/feed", redirect((tmp_path / "feed").as_uri()))) == "not_http"


def test_a_proxy_is_used_for_outside_names_only(origin, elsewhere, dns, monkeypatch):
    monkeypatch.setenv("http_proxy", origin.base)
    monkeypatch.setenv("no_proxy", "direct.test")
    dns.update({"inside.test": ["127.0.0.1"], "direct.test": ["127.0.0.1"], "localhost": ["127.0.0.1"]})
    origin.serve("http://news.test/feed", "by proxy")
    with client(False).visit() as visit:
        assert visit.feed("http://news.test/feed").body == b"by proxy"
        for host in ("inside.test", "direct.test", "127.0.0.1", "localhost", "printer.local"):
            assert failure(visit.feed, f"http://{host}:{elsewhere.port}/") == "private_host"
    assert (len(origin.asked), elsewhere.asked) == (1, [])


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_https_checks_the_certificate_against_the_name(dns, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    tls, certificate = tls_for("news.test", tmp_path)
    dns.update({"news.test": ["127.0.0.1"], "other.test": ["127.0.0.1"]})
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    monkeypatch.setattr("pipeline.http.sockets._CHECK_SECONDS", 0.01)
    with closing(Origin(tls)) as origin, client().visit() as visit:
        origin.serve("/feed", lambda _: time.sleep(0.05) or "after several glances")
        assert visit.feed(f"https://news.test:{origin.port}/feed").body == b"after several glances"
        assert failure(visit.feed, f"https://other.test:{origin.port}/feed") == "bad_certificate"


def test_credentials_stay_with_their_host(origin, elsewhere, visit):
    origin.serve("/next", redirect(elsewhere.serve("/feed", "moved")))
    url = origin.serve("/feed", redirect("/next"))
    assert visit.feed(url, Login(url, {"x-api-key": "k", "authorization": "Bearer t"})).body == b"moved"
    assert [headers["x-api-key"] for _, headers in origin.asked] == ["k", "k"]
    [(_, theirs)] = elsewhere.asked
    assert (theirs["x-api-key"], theirs["authorization"]) == (None, None)
    assert theirs["user-agent"].startswith("Daybrief/")


def test_a_cookie_lasts_for_one_download(origin, visit):
    origin.serve("/open", "in")
    visit.feed(origin.serve("/gate", redirect("/open", **{"Set-Cookie": "paid=1"})))
    visit.feed(origin.base + "/open")
    assert [headers["cookie"] for headers in origin.hits("/open")] == ["paid=1", None]


def test_only_an_unbroken_run_of_permanent_redirects_lasts(origin, visit):
    origin.serve("/b", redirect("/c", 302))
    origin.serve("/c", redirect("/d", 301))
    origin.serve("/d", "here")
    got = visit.feed(origin.serve("/a", redirect("/b", 308)))
    assert (got.url, got.lasting_url) == (origin.base + "/d", origin.base + "/b")
    assert failure(visit.feed, origin.serve("/loop", redirect("/loop"))) == "redirect_loop"


@pytest.mark.parametrize(("status", "requests"), [(500, 4), (503, 4), (404, 1), (403, 1), (410, 1)])
def test_only_passing_trouble_is_retried(origin, visit, status, requests):
    failure(visit.feed, origin.serve("/feed", Reply(status=status)))
    assert len(origin.asked) == requests


def test_a_retry_recovers_from_a_dropped_connection_and_a_short_pause(origin, visit):
    pause = Reply(status=429, headers={"Retry-After": "0"})
    assert visit.feed(origin.serve("/feed", lambda _: None, pause, "third time")).body == b"third time"


@pytest.mark.parametrize("header", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT", "9" * 400])
def test_a_long_retry_after_pauses_the_whole_host(origin, visit, header):
    for url in (
        origin.serve("/a", Reply(status=503, headers={"Retry-After": header})),
        origin.serve("/b", "b"),
    ):
        with pytest.raises(AskedToWait) as caught:
            visit.feed(url)
        assert 3500 < caught.value.seconds <= 86400
    assert len(origin.asked) == 1


def test_a_server_that_drips_its_headers_meets_the_deadline(origin, visit, monkeypatch):
    def drip(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while True:
            handler.wfile.write(b"x")
            time.sleep(0.01)

    monkeypatch.setattr("pipeline.http.client.DEADLINE_SECONDS", 0.3)
    assert failure(visit.feed, origin.serve("/feed", drip)) == "timeout"


def test_shutting_down_ends_a_waiting_download(origin):
    shared, over = client(), threading.Event()
    url = origin.serve("/feed", lambda _: shared.stop.set() or (over.wait(30) and None))
    with shared.visit() as visit, pytest.raises(Stopped):
        visit.feed(url)
    over.set()


def test_the_size_limit_counts_inflated_bytes_and_never_holds_them_all(origin, visit):
    packed = {"Content-Encoding": "gzip"}
    assert visit.feed(origin.serve("/small", Reply(gzip.compress(b"fine"), headers=packed))).body == b"fine"
    url = origin.serve("/bomb", Reply(gzip.compress(bytes(70_000_000), 6), headers=packed))
    tracemalloc.start()
    assert failure(visit.page, url) == "too_large"
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40_000_000


def test_robots_txt_binds_pages_and_their_redirects_but_not_feeds(origin, visit):
    origin.serve("/robots.txt", "User-agent: Daybrief\nDisallow: /closed\n")
    closed = origin.serve("/closed", "text")
    assert failure(visit.page, closed) == "robots"
    assert failure(visit.page, origin.serve("/open", redirect("/closed"))) == "robots"
    assert (origin.hits("/closed"), len(origin.hits("/robots.txt"))) == ([], 1)
    assert visit.feed(closed).body == b"text"


def test_a_long_crawl_delay_puts_the_next_page_off(origin, visit):
    origin.serve("/robots.txt", "User-agent: *\nCrawl-delay: 120\n")
    visit.page(origin.serve("/one", "one"))
    assert failure(visit.page, origin.serve("/two", "two")) == "asked_to_wait"
    assert origin.hits("/two") == []


def test_a_host_gets_only_a_few_requests_at_once(origin):
    inside, most, shared = [], [], client()

    def slow(_):
        inside.append(1)
        most.append(len(inside))
        time.sleep(0.05)
        inside.pop()
        return "done"

    url = origin.serve("/feed", slow)
    with ThreadPoolExecutor(10) as threads:
        assert len(list(threads.map(lambda _: HttpSession(shared).feed(url), range(10)))) == 10
    assert max(most) <= REQUESTS_AT_ONCE


def test_a_host_that_is_down_is_not_asked_for_every_page(origin, visit):
    for number in range(10):
        assert failure(visit.page, origin.serve(f"/{number}", Reply(status=502))) == "server_error"
    assert origin.hits("/3") == []
