import urllib.request

import httpx
import pytest

from config.proxies import BadProxy, Proxies, exempt_in_environment, proxy_url

PROXY = "http://127.0.0.1:7890"
EXCEPTIONS = "fc00::/7, .corp.test;10.0.0.0/8,[2001:db8::1]:8080,one.test:81,<local>,::1"
DIRECT = [
    "[fd12::1]",
    "corp.test",
    "a.corp.test",
    "10.2.3.4",
    "[2001:db8::1]:8080",
    "one.test:81",
    "localhost",
]
PROXIED = ["[2001:db8::1]", "acorp.test", "11.0.0.1", "one.test"]


@pytest.mark.parametrize("respelled", [False, True])
def test_exceptions(monkeypatch, respelled):
    monkeypatch.setenv("all_proxy", PROXY)
    monkeypatch.setenv("no_proxy", EXCEPTIONS)
    for _ in range(2 * respelled):
        exempt_in_environment("chroma")
        httpx.Client().close()
    chosen = {host: Proxies().for_url(f"https://{host}/") for host in DIRECT + PROXIED}
    assert chosen == dict.fromkeys(DIRECT) | dict.fromkeys(PROXIED, PROXY)


@pytest.mark.parametrize(
    "written", ["ftp://ann:secret@host", "socks4://host:1", "http://", "host:port", "[::1"]
)
def test_an_unusable_proxy_is_an_error_without_its_password(written):
    with pytest.raises(BadProxy) as caught:
        proxy_url(written)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("reader", "found", "expected"),
    [
        ("macosx_sysconf", {"https": PROXY, "socks": "http://127.0.0.1:1"}, PROXY),
        ("macosx_sysconf", {"socks": "http://127.0.0.1:1"}, "socks5://127.0.0.1:1"),
        ("registry", {"http": PROXY, "https": PROXY}, PROXY),
        (
            "registry",
            {"socks": "socks://127.0.0.1:1", "https": "socks4://127.0.0.1:1"},
            "socks5://127.0.0.1:1",
        ),
    ],
)
def test_the_system_proxy_applies_until_a_variable_names_one(monkeypatch, reader, found, expected):
    monkeypatch.setattr(urllib.request, f"getproxies_{reader}", lambda: found, raising=False)
    monkeypatch.setattr(urllib.request, f"proxy_bypass_{reader}", "office.test".__eq__, raising=False)
    monkeypatch.setenv("no_proxy", "mine.test")
    chosen = [Proxies().for_url(f"https://{name}.test/") for name in ("news", "office", "mine")]
    assert chosen == [expected, None, None]
    monkeypatch.setenv("https_proxy", "127.0.0.1:2")
    assert Proxies().for_url("https://office.test/") == "http://127.0.0.1:2"
    monkeypatch.setenv("no_proxy", "mine.test,*")
    assert Proxies().for_url("https://news.test/") is None
