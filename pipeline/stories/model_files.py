"""Gets a model onto the disk once, in a cache that every home shares."""

import hashlib
import json
import shutil
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from config.errors import DaybriefError
from pipeline.stories.tokens import SENTENCEPIECE_FILE

NEEDED_FILES = ("config.json", "tokenizer.json", "model.safetensors")
POOLING_FILE = "1_Pooling/config.json"
# Raise this when the converted files change, so that an older cache is converted again.
FORMAT = 1
_XLMR_PIECES = 250_000


class ModelError(DaybriefError):
    """A model could not be downloaded or read."""


class ModelRefused(ModelError):
    """The hub answered, and does not serve this model."""


def model_folder(model: str) -> Path:
    """Where `model`, a hub name or a folder, is kept once converted. The folder's name identifies it."""
    weights = Path(model).expanduser() / "model.safetensors"
    origin = f"{weights.resolve()} {weights.stat().st_mtime_ns}" if weights.is_file() else model
    digest = hashlib.sha256(f"{FORMAT} {origin}".encode()).hexdigest()[:10]
    return user_cache_path("daybrief") / "models" / f"{Path(model).name}-{digest}"


def prepare_model(model: str) -> Path:
    """The converted model's folder. Only the first call on a machine downloads and converts."""
    folder = model_folder(model)
    if folder.is_dir():
        return folder
    from pipeline.stories.model_conversion import convert

    work = folder.with_name(f"{folder.name}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if not folder.is_dir():
                convert(_source(model, work / "download"), work / "converted")
                (work / "converted").rename(folder)
                shutil.rmtree(work)
    except OSError as error:
        raise ModelError("stories.model_not_saved", folder=folder.parent, cause=error) from error
    return folder


def lacking(folder: Path) -> ModelError | None:
    """What is wrong with a checkpoint's folder, as far as its listing shows."""
    missing = [name for name in NEEDED_FILES if not (folder / name).is_file()]
    return (
        ModelError("stories.model_incomplete", folder=folder, files=", ".join(missing)) if missing else None
    )


def _source(model: str, download_to: Path) -> Path:
    local = Path(model).expanduser()
    if not (local.is_dir() or local.is_absolute() or model.startswith(".")):
        return _download(model, download_to)
    if problem := lacking(local):
        raise problem
    return local


def _download(model: str, folder: Path) -> Path:
    from huggingface_hub import hf_hub_download

    def get(name: str) -> None:
        try:
            hf_hub_download(model, name, local_dir=folder)
        except Exception as error:  # The hub client raises its own errors, its HTTP library's and ValueError.
            answers = (getattr(e, "response", None) for e in (error, error.__cause__))
            statuses = {getattr(answer, "status_code", None) for answer in answers}
            # By status, since a mirror's 404 lacks the header that tells the client which error it is.
            if 404 in statuses and name not in NEEDED_FILES:
                return
            cause = (str(error).strip() or type(error).__name__).splitlines()[0]
            raise (ModelRefused if statuses & {401, 403, 404} else ModelError)(
                "stories.model_not_downloaded", model=model, cause=cause, files=", ".join(NEEDED_FILES)
            ) from error

    for name in (*NEEDED_FILES, POOLING_FILE):
        get(name)
    with suppress(ValueError):  # Converting names the damage.
        if json.loads((folder / "config.json").read_bytes()).get("vocab_size", 0) >= _XLMR_PIECES:
            get(SENTENCEPIECE_FILE)
    return folder
