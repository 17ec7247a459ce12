"""Damage to the cached models and glossary. Only copies in a test's own cache are touched."""

import random
import shutil
from datetime import timedelta

import pytest
import time_machine
from sqlmodel import update

from config.settings import Settings
from config.strings import say
from pipeline.app import App
from pipeline.models.embedder import prepare_embedding_model
from pipeline.models.encoder import Encoder
from pipeline.models.files import is_fitted, is_whole, model_folder, prepare_model
from pipeline.models.reranker import Reranker
from pipeline.progress import no_progress
from pipeline.text import glossary
from pipeline.upkeep import checks
from storage.indexes.vectors import IndexUnavailable, Vectors
from storage.maintenance import integrity
from storage.tables.articles import Article, Stage
from storage.tables.row import utc_now
from tests.support.reader import Reader
from tests.support.stand_ins.hub import tiny_model
from tests.support.stand_ins.sites import Post

NOT_FOUND, NOT_SEARCHED = (say("en", f"questions.{key}") for key in ("not_found", "not_searched"))
BRIDGE = Post("Skerrow bridge opens", "The Skerrow bridge opened on Monday. It cost 412 million crowns.", 1)
UNANSWERABLE = "Who won the chess final in Tolmark?"


def flipped(whole):
    at = random.Random(len(whole)).randrange(len(whole))
    return whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]


DAMAGE = {
    "truncated": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
    "zeroed": lambda file: file.write_bytes(bytes(file.stat().st_size)),
    "flipped": lambda file: file.write_bytes(flipped(file.read_bytes())),
    "missing": lambda file: file.unlink(),
}


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """It starts with a copy of the glossary."""
    shared = glossary.prepare()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HOME", str(tmp_path))
    if not (own := glossary.cached_file()).is_relative_to(tmp_path):
        pytest.skip("The cache cannot be moved on this system")
    own.parent.mkdir(parents=True)
    for file in (shared, glossary.record_of(shared)):
        shutil.copy(file, own.parent)


@pytest.fixture
def tiny(tmp_path, own_cache, monkeypatch):
    (folder := tmp_path / "tiny").mkdir()
    for name, body in tiny_model().items():
        (folder / name).write_bytes(body)
    monkeypatch.setenv("DAYBRIEF_EMBEDDING_MODEL", str(folder))
    monkeypatch.setenv("DAYBRIEF_RERANKER_MODEL", "off")
    prepare_model(str(folder))
    return str(folder)


def findings(verdict, model):
    settings = Settings(embedding_model=model, reranker_model="off")
    return " ".join(found.text for found in checks.models(settings) if found.verdict == verdict)


@pytest.mark.parametrize("damage", DAMAGE)
def test_doctor_sees_damage_to_any_model_file_and_the_next_use_mends_it(tiny, damage):
    def states():
        encoder = Encoder(tiny)
        return encoder.states(encoder.tokenize(["rye loaf"], 8))[0].tolist()

    before = states()
    for name in ("layers.onnx", "words.npy", "word_scales.npy", "tokenizer.json", "head.npz"):
        if (name, damage) == ("head.npz", "flipped"):
            continue  # The tiny model's is an empty archive.
        DAMAGE[damage](model_folder(tiny) / name)
        assert "damaged" in findings("FAULT", tiny), name
        assert states() == before
        assert not findings("FAULT", tiny)


def test_a_damaged_reranker_is_left_out_until_it_is_mended_and_that_twice_in_a_day(tiny, app):
    app.settings.reranker_model = tiny
    reranker = Reranker(app.settings.reranker_model)
    for _ in range(2):
        DAMAGE["flipped"](model_folder(tiny) / "layers.onnx")
        assert reranker.is_missing and not reranker.is_ready
        reranker.fetch(lambda: False)
        assert not reranker.is_missing


def test_doctor_sees_any_damage_to_the_glossary_and_the_next_use_mends_it(tiny):
    whole = (file := glossary.cached_file()).read_bytes()
    for damage in ("truncated", "zeroed", "flipped"):
        file.write_bytes(whole)
        assert not findings("FAULT", tiny)
        DAMAGE[damage](file)
        assert "glossary" in findings("FAULT", tiny)
    DAMAGE["zeroed"](file)
    assert "walrus" in glossary.translations("海象")
    assert not findings("FAULT", tiny)


def test_doctor_says_when_a_model_is_not_the_fitted_one(tiny):
    assert "tuned with" in findings("note", tiny)


def test_the_default_model_converts_to_the_fitted_files():
    default = Settings.model_fields["embedding_model"].default
    if prepare_embedding_model(Settings()) != default:
        pytest.skip("Another model is in use")
    assert is_fitted(default, default), "Fit the weights again, and update model_files._FITTED"
    assert "tuned with" not in findings("note", default)


def test_a_question_mends_the_model_and_owns_up_when_it_cannot(tiny, app, store, tmp_path):
    def ask():
        with App(app.settings) as restarted:
            return Reader(restarted).draft("How much did the Skerrow tunnel in Tolmark weigh?").text()

    store("Courier", [BRIDGE])
    DAMAGE["zeroed"](model_folder(tiny) / "layers.onnx")
    assert NOT_FOUND in ask() and is_whole(tiny)
    DAMAGE["zeroed"](model_folder(tiny) / "layers.onnx")
    (tmp_path / "tiny" / "config.json").unlink()
    assert NOT_SEARCHED in ask()


@pytest.mark.parametrize("fault", ["index lost", "never indexed"])
def test_articles_outside_the_index_are_not_taken_for_silence(app, store, fault):
    store("Courier", [BRIDGE])
    me = Reader(app)
    assert NOT_FOUND in me(UNANSWERABLE).text()
    with app.db.write() as session:
        integrity.empty_fulltext(session)
        if fault == "never indexed":
            session.exec(update(Article).values(stage=Stage.TEXT))
    with time_machine.travel(utc_now() + timedelta(hours=1)):
        answer = me("How much did the Skerrow bridge cost?")
        assert NOT_SEARCHED in answer.text() and NOT_SEARCHED in answer.data["text"]
        assert NOT_SEARCHED in me("/search Skerrow").text()
        assert NOT_SEARCHED not in me.elsewhere()(UNANSWERABLE).text()


def test_unreachable_vectors_are_not_taken_for_silence(app, store, monkeypatch):
    def down(*_):
        raise IndexUnavailable("upkeep.chroma_unreachable", reason="ConnectError")

    store("Courier", [BRIDGE])
    app.passage_index.fill(no_progress, lambda: False)
    with monkeypatch.context() as patch:
        patch.setattr(Vectors, "nearest", down)
        assert NOT_SEARCHED in Reader(app)(UNANSWERABLE).text()
    assert NOT_FOUND in Reader(app)(UNANSWERABLE).text()
