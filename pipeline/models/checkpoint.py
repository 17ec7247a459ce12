"""A model's files as published, from a hub or from a folder."""

import json
from contextlib import suppress
from pathlib import Path

from config.errors import DaybriefError
from pipeline.models.hub_client import use_settled_proxy
from pipeline.models.tokenizer import SENTENCEPIECE_FILE

NEEDED_FILES = ("config.json", "tokenizer.json", "model.safetensors")
POOLING_FILE = "1_Pooling/config.json"
_XLMR_PIECES = 250_000


class ModelError(DaybriefError):
    """A model could not be downloaded or read."""


class ModelRefused(ModelError):
    """The hub answered, and does not serve this model."""


def lacking(folder: Path) -> ModelError | None:
    """What is wrong with a checkpoint's folder, as far as its listing shows."""
    missing = [name for name in NEEDED_FILES if not (folder / name).is_file()]
    return (
        ModelError("stories.model_incomplete", folder=folder, files=", ".join(missing)) if missing else None
    )


def obtain(model: str, download_to: Path) -> Path:
    """The folder that holds `model`'s files."""
    local = Path(model).expanduser()
    if not (local.is_dir() or local.is_absolute() or model.startswith(".")):
        return _download(model, download_to)
    if problem := lacking(local):
        raise problem
    return local


def _download(model: str, folder: Path) -> Path:
    from huggingface_hub import constants, hf_hub_download

    # Xet fetches weights from Hugging Face's own servers, whatever mirror HF_ENDPOINT names.
    constants.HF_HUB_DISABLE_XET = True
    use_settled_proxy()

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
