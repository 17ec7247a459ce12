"""A model hub on loopback, which serves a tiny random BERT and offers its weights through Xet."""

import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from safetensors.numpy import save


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


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.models, self.downloads, self.is_mirror = [], [], False
        self.files = tiny_model()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        model, _, name = self.path[1:].partition("/resolve/main/")
        body = self.server.files.get(name) if model in self.server.models else None
        self.send_response(200 if body else 404 if model in self.server.models else 403)
        if model in self.server.models and not body and not self.server.is_mirror:
            self.send_header("X-Error-Code", "EntryNotFound")
        if body and name == "model.safetensors":
            # The token would name Xet's own servers, which a mirror's users cannot reach. So it is refused.
            self.send_header("X-Xet-Hash", "b" * 64)
            self.send_header(
                "X-Xet-Refresh-Route", f"{self.server.url}/api/models/{model}/xet-read-token/main"
            )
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
