import pytest

from config.errors import DaybriefError
from config.settings_file import check_settings, load_settings
from pipeline.app import App
from pipeline.http.errors import FetchError
from tests.support.stand_ins.origin import redirect


@pytest.fixture
def fetch(home, monkeypatch):
    monkeypatch.delenv("DAYBRIEF_ALLOW_PRIVATE_HOSTS")

    def fetch(url, allowed=""):
        monkeypatch.setenv("DAYBRIEF_ALLOWED_HOSTS", allowed)
        with App(load_settings(home)) as app, app.web.visit() as visit:
            try:
                return visit.feed(url).body.decode()
            except FetchError as error:
                return str(error)

    return fetch


@pytest.mark.parametrize("beside", [[], ["fc00::12"], ["fdfe:dcba:9876::b4"], ["2001:2::9"], ["2001::1"]])
def test_a_fake_ip_tunnel_needs_no_setting(fetch, origin, dns, tunnel, beside):
    dns["news.test"] = [*beside, "198.19.0.7"]
    assert fetch(f"http://news.test:{origin.port}/feed") == "news"
    assert tunnel == ["198.19.0.7"]


@pytest.mark.parametrize(
    "answers", [["2001::1"], ["2001::a27d:108", "93.184.216.34"], ["fc00::12", "198.18.0.7"], []]
)
def test_forged_and_fake_answers_do_not_stop_a_proxy(fetch, origin, dns, proxy, monkeypatch, answers):
    monkeypatch.setenv("http_proxy", proxy.address)
    dns["news.test"] = answers
    assert fetch(f"http://news.test:{origin.port}/feed") == "news"


@pytest.mark.parametrize("proxied", [False, True])
@pytest.mark.parametrize(
    ("host", "answers"),
    [
        ("news.test", ["198.18.0.7", "192.168.1.1"]),
        ("news.test", ["2001::1", "127.0.0.1"]),
        ("news.test", ["fd00::5"]),
        ("news.test", ["fd00::5", "93.184.216.34"]),
        ("news.test", ["198.18.0.7", "fe80::1"]),
        *((name, ["198.18.0.7"]) for name in ("router", "nas.lan", "nas.lan.", "printer.local")),
        *((address, None) for address in ("198.18.0.1", "0xc6120001", "198.18.1", "[2001::1]", "[fc00::12]")),
    ],
)
def test_the_lan_stays_closed(fetch, dns, tunnel, proxy, monkeypatch, proxied, host, answers):
    if proxied:
        monkeypatch.setenv("http_proxy", proxy.address)
    if answers:
        dns[host] = dns[host.rstrip(".")] = answers
    assert "private or local" in fetch(f"http://{host}:{proxy.server_address[1]}/")
    assert tunnel == []


@pytest.mark.parametrize(
    "allowed",
    ["hub.lan", "other.lan， HUB.lan:{}", "http://hub.lan:{}/feed", "*.lan", "127.0.0.1:{}", "127.0.0.0/8"],
)
def test_a_listed_host_is_reached(fetch, origin, dns, allowed):
    dns["hub.lan"] = ["127.0.0.1"]
    assert fetch(f"http://hub.lan:{origin.port}/feed", allowed.format(origin.port)) == "news"


@pytest.mark.parametrize("allowed", ["hub.lan:1", "lan", "b.lan", "*.hub.lan", "127.0.0.1:1", "10.0.0.0/8"])
def test_an_entry_opens_nothing_else(fetch, origin, dns, allowed):
    dns["hub.lan"] = ["127.0.0.1"]
    assert "private or local" in fetch(f"http://hub.lan:{origin.port}/feed", allowed)


def test_the_refusal_names_the_entry_that_opens_that_host_alone(fetch, origin, proxy):
    entry = f"localhost:{origin.port}"
    assert f"add {entry} to DAYBRIEF_ALLOWED_HOSTS" in fetch(f"http://{entry}/feed")
    assert fetch(f"http://{entry}/feed", entry) == "news"
    origin.serve("/away", redirect(f"http://localhost:{proxy.server_address[1]}/"))
    assert "private or local" in fetch(f"http://{entry}/away", entry)


@pytest.mark.parametrize("entry", ["*", "nas.lan:port", "10.0.0.0/33", "[::1", "192.168.*", "a..b"])
def test_a_mistyped_entry_stops_the_start(entry):
    with pytest.raises(DaybriefError, match=r"allowed_hosts.*entry 2 should look like"):
        check_settings({"allowed_hosts": ["[fd00::5]:1200", entry]})
