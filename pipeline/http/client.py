"""Downloads feeds and pages: guarded, bounded, retried and polite."""

import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from threading import Event

import httpcore
import httpx
import tenacity
from protego import Protego

from config.proxies import Proxies
from config.settings import Settings
from pipeline.http.address_guard import AddressGuard
from pipeline.http.connections import TRANSPORT_ERRORS, Connections
from pipeline.http.errors import AskedToWait, FetchError, TransientError
from pipeline.http.host_limits import LONGEST_WAIT_SECONDS, Host, Hosts
from pipeline.http.responses import MEGABYTE, failure_of, read_body
from pipeline.http.sockets import Deadline
from pipeline.http.urls import same_host

ROBOT_NAME = "Daybrief"
TIMEOUTS = {"connect": 10.0, "read": 15.0, "write": 15.0, "pool": 15.0}
DEADLINE_SECONDS = 60.0  # For one download, with its redirects and retries.
RETRIES = 3
BACKOFF_SECONDS = 0.5
MOST_REDIRECTS = 10
_OUTAGES_TO_GIVE_UP = 3  # In a row. The rest of that host's work then fails without asking.
_DELAYS_SECONDS = 30  # How much Crawl-delay one visit sits out before it leaves the rest for later.
_ROBOTS_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Login:
    """Headers that only the host of `url` may see."""

    url: str
    headers: Mapping[str, str]


@dataclass(frozen=True)
class Download:
    url: str  # Where the body came from, after every redirect.
    lasting_url: str  # Where to ask next time: only permanent redirects count.
    body: bytes
    content_type: str
    etag: str
    last_modified: str
    unchanged: bool


class HttpClient:
    """What all of a process's downloads share."""

    def __init__(self, settings: Settings, hosts: Hosts, stop: Event) -> None:
        self.guard = None if settings.allow_private_hosts else AddressGuard(settings.allowed_hosts)
        self.proxies = Proxies()
        self.tls = httpx.create_ssl_context()
        self.stop = stop
        self.headers = {
            "user-agent": f"{ROBOT_NAME}/{version('daybrief')} (self-hosted feed reader)",
            "accept": "*/*",
            "accept-encoding": "gzip",
        }
        self._hosts = hosts

    def host(self, url: httpx.URL) -> Host:
        return self._hosts.get(url.host, url.port)

    def visit(self) -> "closing[HttpSession]":
        return closing(HttpSession(self))


class HttpSession:
    """One thread's downloads, which reuse a connection."""

    def __init__(self, web: HttpClient) -> None:
        self._web = web
        self._deadline = Deadline(web.stop)
        self._connections = Connections(web.tls, web.proxies, self._deadline, web.guard)
        self._outages: dict[bytes, list[TransientError]] = {}
        self._delayed = 0.0

    def feed(
        self,
        url: str,
        login: Login | None = None,
        etag: str = "",
        modified: str = "",
        *,
        is_guess: bool = False,
    ) -> Download:
        return self._download(url, login, _conditions(etag, modified), False, 0 if is_guess else RETRIES)

    def page(self, url: str, login: Login | None = None, etag: str = "", modified: str = "") -> Download:
        """Like `feed`, but only where robots.txt allows, and at the pace it sets."""
        headers = _conditions(etag, modified) | {"accept": "text/html,*/*;q=0.8"}
        return self._download(url, login, headers, True, RETRIES)

    def close(self) -> None:
        self._connections.close()

    def _download(
        self, url: str, login: Login | None, headers: dict[str, str], is_page: bool, retries: int
    ) -> Download:
        outages = self._outages.setdefault(_checked(url).netloc, [])
        if len(outages) >= _OUTAGES_TO_GIVE_UP:
            raise TransientError(outages[-1].key, **outages[-1].values)
        self._deadline.at = time.monotonic() + DEADLINE_SECONDS
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_worth_retrying),
            stop=tenacity.stop_after_attempt(1 + retries) | tenacity.stop_before_delay(DEADLINE_SECONDS),
            wait=tenacity.wait_exponential(BACKOFF_SECONDS) + tenacity.wait_random(0, BACKOFF_SECONDS),
            sleep=self._sleep,
            reraise=True,
        )
        try:
            got = retrying(self._follow, url, login, headers, is_page)
        except TransientError as error:
            # One feed's 5xx says little of its neighbours on a host such as RSSHub.
            if retries and not isinstance(error, AskedToWait) and (is_page or error.status is None):
                outages.append(error)
            raise
        outages.clear()
        return got

    def _sleep(self, seconds: float) -> None:
        self._web.stop.wait(seconds)

    def _follow(self, url: str, login: Login | None, headers: dict[str, str], is_page: bool) -> Download:
        lasting_url, is_lasting = url, True
        cookies = (
            httpx.Cookies()
        )  # Some sites set one and redirect to themselves. None outlives the download.
        for _ in range(1 + MOST_REDIRECTS):
            target = _checked(url)
            private = login.headers if login and same_host(login.url, url) else {}
            request = httpx.Request(
                "GET",
                target,
                headers=httpx.Headers({**self._web.headers, **headers, **private}, encoding="latin-1"),
                cookies=cookies or None,
                extensions={"timeout": TIMEOUTS},
            )
            response, body = self._exchange(request, is_page)
            said = response.headers
            if not response.has_redirect_location:
                kind, etag, modified = (
                    said.get(name, "") for name in ("content-type", "etag", "last-modified")
                )
                etag, modified = (value if value.isascii() else "" for value in (etag, modified))
                return Download(url, lasting_url, body, kind, etag, modified, response.status_code == 304)
            cookies.extract_cookies(response)
            url = str(_checked(said["location"], base=target))
            if is_lasting := is_lasting and response.status_code in (301, 308):
                lasting_url = url
        raise FetchError("collect.redirect_loop", host=target.host)

    def _exchange(self, request: httpx.Request, is_page: bool) -> tuple[httpx.Response, bytes]:
        host = self._web.host(request.url)
        with host.turn(self._crawl_delay(host, request.url) if is_page else 0):
            try:
                with closing(self._connections.send(request)) as response:
                    if response.is_success or response.status_code == 304:
                        return response, read_body(response, host.name, is_page=is_page)
            except TRANSPORT_ERRORS as error:
                raise _translated(error, host.name) from error
        if response.has_redirect_location:
            return response, b""
        failure = failure_of(response, host.name)
        if isinstance(failure, AskedToWait):
            host.pause(failure.seconds)
        raise failure

    def _crawl_delay(self, host: Host, url: httpx.URL) -> float:
        """The pause that robots.txt wants before this page. Raises if it forbids the page."""
        with host.robots_lock:
            if time.time() > host.robots_expire:
                try:
                    rules = self._follow(str(url.join("/robots.txt")), None, {}, False).body[: MEGABYTE // 2]
                except FetchError as error:
                    # RFC 9309: no file allows everything, while a failing server allows nothing yet.
                    if isinstance(error, TransientError):
                        raise
                    rules = b""
                host.robots = Protego.parse(rules.decode("utf-8-sig", "replace")) if rules else None
                host.robots_expire = time.time() + _ROBOTS_SECONDS
        if host.robots is None:
            return 0
        if not host.robots.can_fetch(str(url), ROBOT_NAME):
            raise FetchError("collect.robots", host=host.name)
        delay = host.robots.crawl_delay(ROBOT_NAME) or 0
        if delay and self._delayed > _DELAYS_SECONDS:
            raise AskedToWait("collect.asked_to_wait", host=host.name, seconds=2 * _DELAYS_SECONDS)
        self._delayed += delay
        return delay


def _conditions(etag: str, modified: str) -> dict[str, str]:
    return {
        name: value for name, value in (("if-none-match", etag), ("if-modified-since", modified)) if value
    }


def _checked(url: str, base: httpx.URL | None = None) -> httpx.URL:
    try:
        target = base.join(url) if base else httpx.URL(url)
        if target.scheme in ("http", "https") and target.host and (target.port or 0) < 2**16:
            return target
    except (httpx.InvalidURL, ValueError) as error:
        raise FetchError("collect.not_http") from error
    raise FetchError("collect.not_http")


def _translated(error: Exception, host: str) -> FetchError:
    if isinstance(error, httpcore.TimeoutException):
        return TransientError("collect.timeout", host=host)
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return FetchError("collect.bad_certificate", host=host)
    return TransientError("collect.unreachable", host=host)


def _is_worth_retrying(error: BaseException) -> bool:
    if isinstance(error, AskedToWait):
        return error.seconds <= LONGEST_WAIT_SECONDS
    return isinstance(error, TransientError)
