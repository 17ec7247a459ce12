import os
import socket
from contextlib import closing

import pytest

from tests.support.stand_ins.origin import Origin
from tests.support.stand_ins.proxy import Proxy


@pytest.fixture(autouse=True)
def dns(home, monkeypatch):
    """Answers for made-up names, on a machine with no proxy set. No query leaves it."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "")  # So that a change which the product makes is undone too.
    monkeypatch.setattr("pipeline.http.client.BACKOFF_SECONDS", 0.001)
    answers, real = {"localhost": ["127.0.0.1"]}, socket.getaddrinfo

    def lookup(host, port, *_, **__):
        options = {"type": socket.SOCK_STREAM, "flags": socket.AI_NUMERICHOST}
        return [entry for address in answers.get(host, [host]) for entry in real(address, port, **options)]

    monkeypatch.setattr(socket, "getaddrinfo", lookup)
    return answers


@pytest.fixture(autouse=True)
def tunnel(dns, monkeypatch):
    """Takes fake IPs to loopback, as a TUN device would, and fails before any other outside connection."""
    dialled, real = [], socket.create_connection

    def connect(target, *args, **options):
        dialled.append(host := target[0])
        host = dns.get(host, [host])[0]
        if host.endswith(".test"):
            raise socket.gaierror(socket.EAI_NONAME, "Only the proxy knows this name")
        if not host.startswith(("127.0.0.1", "198.18.", "198.19.")):
            pytest.fail(f"Tried to connect to {host}")
        return real(("127.0.0.1", target[1]), *args, **options)

    monkeypatch.setattr(socket, "create_connection", connect)
    return dialled


@pytest.fixture
def origin():
    with closing(Origin()) as server:
        server.serve("/feed", "news")
        yield server


@pytest.fixture
def proxy():
    with closing(Proxy()) as server:
        yield server


@pytest.fixture(
    params=[
        ("socks", "all_proxy=socks://{}/ no_proxy=localhost,127.0.0.0/8,::1"),
        ("http", "http_proxy=http://{} no_proxy=fc00::/7,[::1],<local>,192.168.*"),
        ("socks", "ALL_PROXY=socks5h://ann:p%40ss@{}"),
        ("http", "HTTP_PROXY=ann:p%40ss@{}"),
    ],
    ids=["gnome", "ipv6-exceptions", "socks-login", "http-login"],
)
def protocol(request, proxy, monkeypatch):
    """Sets the proxy variables as some desktop does, and gives the protocol that they ask for."""
    protocol, variables = request.param
    proxy.login = "ann:p@ss" if "ann:" in variables else None
    for variable in variables.format(proxy.address).split():
        monkeypatch.setenv(*variable.split("="))
    return protocol
