"""Downloading and converting, against a loopback hub that serves a tiny random BERT."""

import os
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load
from scipy.special import ndtr, softmax

from config.settings import Settings
from pipeline.models.checkpoint import ModelError
from pipeline.models.embedder import SECOND_CHOICE
from pipeline.models.encoder import Encoder
from pipeline.models.files import model_folder
from pipeline.models.tokenizer import Tokens
from tests.support.stand_ins.hub import Hub, tiny_model

DEFAULT = Settings.model_fields["embedding_model"].default
START = """
import sys
from config.errors import DaybriefError
from config.settings import Settings
from pipeline.models.embedder import Embedder
try:
    name = (embedder := Embedder(Settings())).name
except DaybriefError as error:
    sys.exit(str(error))
print(name, embedder.embed(["rye loaf"]).shape, "huggingface_hub" in sys.modules)
"""


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = Hub()
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.delenv("HF_HUB_DISABLE_XET", raising=False)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    yield server
    server.close()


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


def test_a_mirror_serves_the_weights_itself(hub, cache):
    hub.models.append(DEFAULT)
    assert "(1, 16)" in (said := start().communicate())[0], said
    assert not [path for path in hub.downloads if "xet" in path]


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json"])
def test_a_damaged_download_is_not_kept(hub, cache, name):
    hub.models.append(DEFAULT)
    hub.files[name] = bytes(len(hub.files[name]))
    assert "damaged" in start().communicate()[1]
    hub.files = tiny_model()
    assert "(1, 16)" in start().communicate()[0]


def test_a_damaged_model_is_downloaded_again(hub, cache):
    hub.models.append(DEFAULT)
    start().communicate()
    whole = (file := model_folder(DEFAULT) / "words.npy").read_bytes()
    file.write_bytes(whole[:-16] + bytes(16))
    assert "(1, 16)" in start().communicate()[0]
    assert file.read_bytes() == whole


def test_a_model_cached_without_checksums_still_works_with_no_hub(hub, cache):
    hub.models.append(SECOND_CHOICE)
    start().communicate()
    (model_folder(SECOND_CHOICE) / "checksums.json").unlink()
    hub.models.clear()
    assert "(1, 16)" in start().communicate()[0]
    assert start().communicate()[0].endswith("(1, 16) False\n")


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


def test_the_real_model_puts_a_translation_nearest(app):
    embedder = app.embedder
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
