"""How many real feed URLs count as public, and how many random tokens pass for words. Nothing is fetched."""

import random
import string

from pipeline.http.privacy.private_urls import has_secret
from pipeline.sources.opml import read_list

DRAWS = 20_000


def run(data):
    urls = {feed.url for path in (data / "opml").glob("*.opml") for feed in read_list(path.read_bytes())}
    chance, passing = random.Random(2027), {}
    for size in (8, 12, 20):
        tokens = ("".join(chance.choices(string.ascii_lowercase, k=size)) for _ in range(DRAWS))
        passing[size] = sum(not has_secret(f"https://news.test/feeds/{token}.xml") for token in tokens)
    public = sum(not has_secret(url) for url in urls)
    return {"urls": len(urls), "public": public, "draws": DRAWS, "passing": passing}
