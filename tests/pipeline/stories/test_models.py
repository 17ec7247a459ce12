"""Downloading and converting, against a loopback hub that serves a tiny random BERT."""

import json
import os
import subprocess
import sys
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import load, save
from scipy.special import ndtr, softmax

from config.settings import Settings
from pipeline.stories.embedding import SECOND_CHOICE, Embedder
from pipeline.stories.encoder import Encoder
from pipeline.stories.model_files import ModelError
from pipeline.stories.tokens import Tokens

DEFAULT = Settings.model_fields["embedding_model"].default
START = """
import sys, types
from config.errors import DaybriefError
from config.settings import Settings
from pipeline.stories.embedding import Embedder
try:
    embedder = Embedder(types.SimpleNamespace(settings=Settings()))
except DaybriefError as error:
    sys.exit(str(error))
print(embedder.name, embedder.embed(["rye loaf"]).shape, "huggingface_hub" in sys.modules)
"""


def tiny_model():
    shapes = {
        f"embeddings.{name}_embeddings.weight": (130, 16) for name in ("word", "position", "token_type")
    }
    layer = "encoder.layer.0"
    dense = [f"attention.self.{part}" for part in ("query", "key", "value")]
    for name in (*dense, "attention.output.dense", "intermediate.dense", "output.dense"):
        shapes |= {f"{layer}.{name}.weight": (16, 16), f"{layer}.{name}.bias": (16,)}
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        shapes |= {f"{name}.LayerNorm.weight": (16,), f"{name}.LayerNorm.bias": (16,)}
    random = np.random.default_rng(0)
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    words = {"type": "WordLevel", "vocab": {"?": 0, "rye": 1, "loaf": 2}, "unk_token": "?"}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": words,
    }
    return {
        "config.json": json.dumps(config | {"num_hidden_layers": 1, "num_attention_heads": 2}).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "model.safetensors": save(
            {name: random.random(shape, np.float32) - 0.5 for name, shape in shapes.items()}
        ),
    }


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        model, _, name = self.path[1:].partition("/resolve/main/")
        body = tiny_model().get(name) if model in self.server.models else None
        self.send_response(200 if body else 404 if model in self.server.models else 403)
        if model in self.server.models and not body and not self.server.is_mirror:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", f'"{zlib.crc32(name.encode())}"')
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        return body or b""

    def do_GET(self):
        self.server.downloads.append(self.path)
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.models, server.downloads, server.is_mirror = [], [], False
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HOME", str(tmp_path))


def start():
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [sys.executable, "-c", START], env=os.environ, stdout=pipe, stderr=pipe, text=True
    )


def test_two_processes_download_once_and_a_later_start_needs_no_hub(hub, cache):
    hub.models.append(DEFAULT)
    for process in [start(), start()]:
        assert "(1, 16)" in (said := process.communicate())[0], said
    assert sum(path.endswith("model.safetensors") for path in hub.downloads) == 1
    hub.models.clear()
    assert start().communicate()[0].endswith("(1, 16) False\n")


def test_a_mirror_without_the_default_serves_the_second_choice_and_that_is_said_once(hub, cache):
    hub.models.append(SECOND_CHOICE)
    hub.is_mirror = True
    out, err = start().communicate()
    assert out.startswith("paraphrase") and "is used instead" in err
    assert start().communicate() == (out.replace("True", "False"), "")


def test_running_a_model_starts_no_telemetry(hub, cache, tmp_path, monkeypatch):
    """The runtime's reporting begins by saving a device id in the user's cache."""
    hub.models.append(DEFAULT)
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    assert "(1, 16)" in start().communicate()[0]
    assert not list(tmp_path.rglob("deviceid"))


def test_a_failed_download_says_what_to_do(hub, cache):
    said = start().communicate()[1]
    assert DEFAULT in said and "HF_ENDPOINT" in said and "DAYBRIEF_EMBEDDING_MODEL" in said
    assert "Traceback" not in said


def test_a_folder_is_used_once_it_is_whole(tmp_path, cache):
    (folder := tmp_path / "mine").mkdir()
    files = tiny_model()
    with pytest.raises(ModelError, match=r"lacks config\.json"):
        Encoder(str(folder)).head()
    for name, body in files.items():
        (folder / name).write_bytes(body[:200] if name == "model.safetensors" else body)
    with pytest.raises(ModelError, match="damaged"):
        Encoder(str(folder)).head()
    (folder / "model.safetensors").write_bytes(files["model.safetensors"])
    encoder = Encoder(str(folder))
    assert encoder.states(encoder.tokenize(["rye loaf"], 8))[0].shape == (2, 16)


def test_the_real_model_puts_a_translation_nearest(room):
    embedder = room.part(Embedder)
    texts = [
        "The museum reopened after the fire.",
        "博物馆在火灾后重新开放。",
        "Wheat prices fell again. " * 30,
    ]
    vectors = embedder.embed(texts)
    likeness = embedder.likeness(vectors @ vectors.T)
    assert likeness[0, 1] > 0.6 > 0.3 > likeness[0, 2]
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-4)


@pytest.mark.parametrize("first_token_only", [False, True])
def test_the_converted_layers_compute_what_the_checkpoint_says(tmp_path, cache, first_token_only):
    files = tiny_model() | {"1_Pooling/config.json": b'{"pooling_mode_cls_token": %d}' % first_token_only}
    for name, body in files.items():
        (path := tmp_path / "mine" / name).parent.mkdir(exist_ok=True)
        path.write_bytes(body)
    weights = load(files["model.safetensors"])

    def linear(rows, name):
        return rows @ weights[f"encoder.layer.0.{name}.weight"].T + weights[f"encoder.layer.0.{name}.bias"]

    def norm(rows, name):
        scaled = (rows - rows.mean(1, keepdims=True)) / rows.std(1, keepdims=True)
        return scaled * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    places = {"word": [1, 2, 1], "position": [0, 1, 2], "token_type": [0, 0, 1]}
    rows = norm(
        sum(weights[f"embeddings.{k}_embeddings.weight"][at] for k, at in places.items()), "embeddings"
    )
    heads = zip(
        *(np.hsplit(linear(rows, f"attention.self.{p}"), 2) for p in ("query", "key", "value")), strict=True
    )
    seen = np.hstack([softmax(query @ key.T / 8**0.5, axis=1) @ value for query, key, value in heads])
    rows = norm(rows + linear(seen, "attention.output.dense"), "encoder.layer.0.attention.output")
    wide = linear(rows, "intermediate.dense")
    rows = norm(rows + linear(wide * ndtr(wide), "output.dense"), "encoder.layer.0.output")

    [states] = Encoder(str(tmp_path / "mine")).states([Tokens(places["word"], places["token_type"])])
    np.testing.assert_allclose(states, rows[:1] if first_token_only else rows, atol=0.03)
