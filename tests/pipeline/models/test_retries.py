"""A hub that failed is left alone for a while."""

import os
import subprocess
import sys

from tests.support.stand_ins.hub import Hub

TRIES = """
from contextlib import suppress
from pipeline.models import files
from pipeline.models.checkpoint import ModelError
for files.RETRY_SECONDS in (300, 300, 300, 0):
    with suppress(ModelError):
        files.prepare_model("maker/tiny")
"""


def test_a_failed_download_is_tried_again_only_after_a_pause(tmp_path):
    hub = Hub()
    hub.models.append("maker/tiny")
    hub.files["model.safetensors"] = b"damaged"
    own = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "HF_HOME"), str(tmp_path)) | {"HF_ENDPOINT": hub.url}
    try:
        subprocess.run([sys.executable, "-c", TRIES], env=os.environ | own, check=True)
    finally:
        hub.close()
    assert sum(path.endswith("model.safetensors") for path in hub.downloads) == 2
