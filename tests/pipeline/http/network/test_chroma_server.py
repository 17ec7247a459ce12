import pytest

from config.settings import Settings
from storage.indexes.vectors import IndexUnavailable, VectorStore


def test_the_chroma_server_is_asked_directly(home, origin, dns, proxy, protocol):
    """The origin is no Chroma server, so only the first request's way there is checked."""
    dns["chroma"] = ["127.0.0.1"]
    store = VectorStore(Settings(home=home, chroma_url=f"http://chroma:{origin.port}"))
    with pytest.raises(IndexUnavailable):
        store.collection("articles", "tiny").count()
    assert origin.asked
    assert proxy.asked == []
