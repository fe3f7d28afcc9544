"""Finds an embedding model's files: in a folder, in the Hugging Face cache, or by downloading them."""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from failtrail.model.errors import FailtrailError

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

_QUANTISED = ("onnx/model_quantized.onnx", "model_quantized.onnx")
_FULL_SIZE = ("onnx/model.onnx", "model.onnx")
_WANTED = "tokenizer.json, and model.onnx or onnx/model_quantized.onnx or config.json with model.safetensors"

# A model's main branch can change, and stored vectors would no longer compare with new ones.
REVISIONS = {
    "dslim/distilbert-NER": "dfa2838a127384aabb82ed7719e16dab84c42a2a",
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}

Lookup = Callable[[str], Path | None]


def locate(model: str) -> tuple[Path, Path]:
    """The tokenizer's file and the ONNX graph. The network is used only if they are not here yet."""
    if Path(model).is_absolute():
        folder = Path(model)
        if files := _choose(lambda name: folder / name if (folder / name).is_file() else None):
            return files
        raise FailtrailError(
            f"The embedding model's folder {folder} must hold {_WANTED}. Correct it under [patterns] in "
            "failtrail.toml and run again; the loaded data is kept."
        )
    return _choose(lambda name: cached_file(model, name)) or _download(model)


def _choose(find: Lookup) -> tuple[Path, Path] | None:
    if not (tokenizer := find("tokenizer.json")):
        return None
    graph = next(filter(None, map(find, _QUANTISED)), None)
    if not graph and (config := find("config.json")) and _is_bert(config):
        weights = find("model.safetensors")
        graph = _built_graph(config, weights) if weights else None
    graph = graph or next(filter(None, map(find, _FULL_SIZE)), None)
    return (tokenizer, graph) if graph else None


def _is_bert(config_file: Path) -> bool:
    config = json.loads(config_file.read_text(encoding="utf-8"))
    return (config.get("model_type"), config.get("hidden_act")) == ("bert", "gelu")


def _built_graph(config: Path, weights: Path) -> Path:
    def build() -> bytes:
        from failtrail.services.bert_graph import build_graph

        return build_graph(config, weights)

    return derived_file(f"encoder {stamp_of(weights)}", ".onnx", build)


def open_graph(graph: Path) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Texts are too short to share out; the callers' threads each take their own.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def stamp_of(file: Path) -> str:
    return f"{file.resolve()} {file.stat().st_size} {file.stat().st_mtime_ns}"


def derived_file(stamp: str, suffix: str, make: Callable[[], bytes]) -> Path:
    """What is worked out from a model is made once for each `stamp`, and kept beside the downloads."""
    from filelock import FileLock
    from huggingface_hub import cached_assets_path

    try:
        path = cached_assets_path("failtrail") / f"{hashlib.sha256(stamp.encode()).hexdigest()[:16]}{suffix}"
        if not path.is_file():
            # Whoever needs it at the same time waits, and does not make it too.
            with FileLock(path.with_suffix(".lock")):
                if not path.is_file():
                    path.with_suffix(".part").write_bytes(make())
                    path.with_suffix(".part").replace(path)
    except OSError as error:
        raise FailtrailError(
            f"A model cannot be prepared, since {error.filename} cannot be used: {error.strerror}. If that is in "
            "the Hugging Face cache, set HF_ASSETS_CACHE to a folder that can be written to, and run again."
        ) from None
    return path


def cached_file(model: str, name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(model, name, revision=REVISIONS.get(model))
    except ValueError:  # Not a name that the hub allows; the download says so.
        return None
    return Path(found) if isinstance(found, str) else None


def _download(model: str) -> tuple[Path, Path]:
    from huggingface_hub import hf_hub_download

    faults: list[str] = []

    def fetch(name: str) -> Path | None:
        try:
            return Path(hf_hub_download(model, name, revision=REVISIONS.get(model)))
        except Exception as error:  # The hub, its mirrors and its HTTP client each raise their own kinds.
            faults.append(type(error).__name__)
            return None

    if files := _choose(fetch):
        return files
    raise FailtrailError(
        f'The embedding model "{model}" is not a folder, is not cached, and could not be downloaded from '
        f"Hugging Face ({faults[0]}). Check the name and the connection (HF_ENDPOINT names a mirror), or "
        f"copy {_WANTED} into a folder and name that under [patterns] in failtrail.toml. "
        "The loaded data is kept: run again afterwards."
    )
