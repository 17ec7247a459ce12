"""Each real client, through a real proxy, to a host that only the proxy can resolve."""

import math
import shutil
import threading
import urllib.request
from contextlib import closing

import huggingface_hub.constants
import pytest

from config.settings import Settings
from pipeline.http.errors import FetchError, TransientError
from pipeline.llm.client import Client
from pipeline.llm.errors import ModelFailure
from pipeline.llm.prompt import Prompt
from pipeline.llm.routing import Model
from pipeline.models.checkpoint import ModelError, obtain
from tests.support.certificates import tls_for
from tests.support.stand_ins.anthropic import KEY, PRICES, Messages
from tests.support.stand_ins.hub import Hub
from tests.support.stand_ins.origin import Origin


def fetch(app, origin):
    with app.web.visit() as visit:
        return visit.feed(f"http://news.test:{origin.port}/feed").body


def test_feeds(app, origin, proxy, protocol):
    assert fetch(app, origin) == b"news"
    assert proxy.asked == [(protocol, "news.test")]


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
@pytest.mark.parametrize("scheme", ["http", "socks"])
def test_https_is_checked_end_to_end(app, proxy, tmp_path, monkeypatch, scheme):
    tls, certificate = tls_for("news.test", tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    monkeypatch.setenv("https_proxy", f"{scheme}://{proxy.address}")
    with closing(Origin(tls)) as origin, app.web.visit() as visit:
        origin.serve("/feed", "news")
        assert visit.feed(f"https://news.test:{origin.port}/feed").body == b"news"
        with pytest.raises(FetchError, match="certificate"):
            visit.feed(f"https://other.test:{origin.port}/feed")


def test_feeds_take_the_system_proxy(app, origin, proxy, monkeypatch):
    found = {"http": f"http://{proxy.address}"}
    monkeypatch.setattr(urllib.request, "getproxies_registry", lambda: found, raising=False)
    monkeypatch.setattr(urllib.request, "proxy_bypass_registry", lambda _: False, raising=False)
    assert fetch(app, origin) == b"news"


def test_a_proxy_that_hangs_up_is_passing_trouble(app, origin, proxy, protocol):
    proxy.hangs_up = True
    with pytest.raises(TransientError):
        fetch(app, origin)


def test_an_unusable_proxy_is_named_and_not_gone_round(app, origin, dns, monkeypatch):
    dns["news.test"] = ["127.0.0.1"]
    monkeypatch.setenv("all_proxy", "ftp://127.0.0.1:1")
    with pytest.raises(FetchError, match="ALL_PROXY"):
        fetch(app, origin)
    assert origin.asked == []


@pytest.fixture
def ask_cloud():
    def ask():
        settings = Settings(cloud_url=api.url.replace("127.0.0.1", "cloud.test"), cloud_api_key=KEY)
        with closing(Client(settings, threading.Event())) as client:
            return client.send(
                Model("cloud", next(iter(PRICES))), Prompt("Be brief.", "Say OK.", 8), math.inf
            )

    with closing(Messages("cloud", 4096)) as api:
        yield ask


def test_cloud_calls(ask_cloud, proxy, protocol):
    assert ask_cloud().text
    assert proxy.asked == [(protocol, "cloud.test")]


@pytest.mark.parametrize("written", ["socks://ann:wrong@{}", "socks://{}", "ftp://{}"])
def test_a_cloud_call_that_the_proxy_stops_costs_nothing(ask_cloud, proxy, monkeypatch, written):
    proxy.login, proxy.hangs_up = "ann:right", "@" not in written
    monkeypatch.setenv("all_proxy", written.format(proxy.address))
    with pytest.raises(ModelFailure) as caught:
        ask_cloud()
    assert (caught.value.problem, caught.value.maybe_billed) == ("unreachable", False)


@pytest.fixture
def hub(monkeypatch):
    with closing(Hub()) as server:
        server.models.append("maker/tiny")
        url = server.url.replace("127.0.0.1", "hub.test")
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        for name, value in {
            "ENDPOINT": url,
            "HUGGINGFACE_CO_URL_TEMPLATE": template,
            "HF_HUB_OFFLINE": False,
        }.items():
            monkeypatch.setattr(huggingface_hub.constants, name, value)
        yield server
    huggingface_hub.close_session()


def test_model_downloads(hub, proxy, protocol, tmp_path):
    folder = obtain("maker/tiny", tmp_path / "download")
    assert (folder / "model.safetensors").read_bytes() == hub.files["model.safetensors"]
    assert set(proxy.asked) == {(protocol, "hub.test")}


def test_a_model_download_names_an_unusable_proxy(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("all_proxy", "ftp://127.0.0.1:1")
    with pytest.raises(ModelError, match="ALL_PROXY"):
        obtain("maker/tiny", tmp_path / "download")
