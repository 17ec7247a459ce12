import random
import string

import pytest

from pipeline.http.privacy.scrubbing import Scrubber, without_passwords
from pipeline.sources.feed_address import FeedAddress, basic_auth

PRIVATE = {
    "/feeds/qzkvhwpxjrtbmgdyfncl.xml": "qzkvhwpxjrtbmgdyfncl",
    "/u/830174629518/rss": "830174629518",
    "/rss?user=ann&hash=k3j4h5": "k3j4h5",
    "/rss?u=ann&x=k3j4h5": "k3j4h5",
    "/rss?token=sunflower": "sunflower",
    "/rss?Zk81hQp0aa": "Zk81hQp0aa",
    "/f/0b1e55ed-9a41-4c7e-8d02-77aa31c09f5b/all": "0b1e55ed-9a41-4c7e-8d02-77aa31c09f5b",
    "/rss?auth=a9%2Bx7Qz%2Fp0%3D": "a9+x7Qz/p0=",
    "/bilibili/user/video/2267573?key=opensesame": "opensesame",
    "/proxy?url=https%3A%2F%2Fb.test%2Frss%3Fid%3DxK29fhQ7zz": "xK29fhQ7zz",
}


@pytest.mark.parametrize(("rest", "secret"), PRIVATE.items())
def test_a_url_that_is_not_words_is_private_and_its_items_lose_the_secret(rest, secret):
    url = f"https://news.test{rest}"
    scrubber = Scrubber(url)
    assert FeedAddress.typed(url).is_private
    assert scrubber.text(f"Your feed is at {url}. Enjoy") == "Your feed is at news.test. Enjoy"
    assert scrubber.text(f"密钥是{secret}。") == "密钥是***。"
    assert scrubber.link(f"https://news.test/a?id=7&t={secret}") == "https://news.test/a?id=7"
    assert scrubber.link(f"https://cdn.test/{secret}/7.html") == scrubber.link(url) == ""
    assert scrubber.link("https://news.test/a/91827364550?p=2") == "https://news.test/a/91827364550?p=2"


@pytest.mark.parametrize(
    "url",
    [
        "https://news.test/",
        "https://news.test/zh-CN/category/science-and-technology/rss2.xml",
        "https://news.test/zhangxiaoming/feed?format=atom&lang=en",
        "https://news.test/tag/%E7%A7%91%E6%8A%80/feed",
        "https://github.com/x9z/qwzx2k/releases.atom",
        "https://hub.test/bilibili/user/video/2267573",
    ],
)
def test_words_and_known_patterns_are_public(url):
    assert not FeedAddress.typed(url).is_private


@pytest.mark.parametrize(
    "alphabet", [string.ascii_lowercase, string.digits, string.hexdigits, string.printable[:62]]
)
def test_random_tokens_are_private_and_scrubbed(alphabet):
    chance = random.Random(7)
    for token in ("".join(chance.choices(alphabet, k=20)) for _ in range(300)):
        scrubber = Scrubber(f"https://news.test/feeds/{token}.xml")
        assert scrubber.is_private and scrubber.text(f"Key: {token}") == "Key: ***"


@pytest.mark.parametrize(
    ("feed", "link"),
    [
        ("/blog", "/blog/first-post"),
        ("/blog", "/blog?p=12"),
        ("/changes", "/changes#v2"),
        ("/?feed=rss2", "/?p=12"),
        ("/xqzwk/rss", "/xqzwk/post/3"),
        ("/user/4410923/rss", "/user/4410923/post/3"),
        ("/ann19900101/rss", "/ann19900101/3"),
    ],
)
def test_an_ordinary_link_is_kept(feed, link):
    scrubber, link = Scrubber(f"https://news.test{feed}"), f"https://news.test{link}"
    assert scrubber.link(link) == link


def test_a_login_is_scrubbed_too():
    headers = basic_auth("ann:Tr0ub4dor3x") | {"x-api-key": "9fK2mQ7xLp", "accept": "application/rss+xml"}
    said = Scrubber("https://news.test/rss", headers).text("ann, Tr0ub4dor3x, 9fK2mQ7xLp, application")
    assert said == "ann, ***, ***, application"


def test_a_sent_link_keeps_its_id_and_loses_its_password():
    assert without_passwords("https://a.test/p?id=9182736455&token=abc") == "https://a.test/p?id=9182736455"
