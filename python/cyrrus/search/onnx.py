"""Finding a sentence model's files, and handing them to fastembed."""

import hashlib
import json
import os
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from .cache import cache_folder

#: In order of preference.
_WEIGHTS = (
    "onnx/model_quantized.onnx",
    "onnx/model.onnx",
    "model_quantized.onnx",
    "model_optimized.onnx",
    "model.onnx",
)
_SETTINGS = ("config.json", "tokenizer.json", "tokenizer_config.json")
_POOLING = "1_Pooling/config.json"
_OPTIONAL = ("special_tokens_map.json", _POOLING)
# More threads gain nothing on one sentence, spin while they wait, and do not survive a fork.
_OPTIONS: dict[str, Any] = {"threads": 1, "lazy_load": True}


def listed_models() -> set[str]:
    """The names, in lower case, that fastembed has its own settings for."""
    from fastembed import TextEmbedding

    return {model["model"].lower() for model in TextEmbedding.list_supported_models()}


def from_list(name: str) -> Any:
    from fastembed import TextEmbedding

    # Its own default is the temporary folder, which a restart may empty.
    folder = os.environ.get("FASTEMBED_CACHE_PATH") or str(cache_folder() / "models")
    return TextEmbedding(name, cache_dir=folder, **_OPTIONS)


def from_folder(folder: Path) -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    weights = _weights(folder)
    width = json.loads((folder / "config.json").read_bytes())["hidden_size"]
    settings = json.loads((folder / _POOLING).read_bytes()) if (folder / _POOLING).is_file() else {}
    pooling = PoolingType.CLS if settings.get("pooling_mode_cls_token") else PoolingType.MEAN
    name = f"cyrrus/{uuid.uuid4().hex}"  # fastembed's registry is global, and takes each name once
    TextEmbedding.add_custom_model(name, pooling, True, ModelSource(hf=name), width, model_file=weights)
    return TextEmbedding(name, specific_model_path=str(folder), **_OPTIONS)


def download(name: str) -> Path:
    """The folder of a hub model. The hub is asked only if the model is not in its local cache."""
    with suppress(OSError):
        return _fetch(name, offline=True)
    return _fetch(name, offline=False)


def _fetch(name: str, offline: bool) -> Path:
    # File by file, because snapshot_download starts threads that the interpreter waits for at exit.
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    paths = [hf_hub_download(name, file, local_files_only=offline) for file in _SETTINGS]
    for file in _OPTIONAL:
        with suppress(EntryNotFoundError):
            hf_hub_download(name, file, local_files_only=offline)
    for file in _WEIGHTS:
        with suppress(EntryNotFoundError):
            hf_hub_download(name, file, local_files_only=offline)
            return Path(paths[0]).parent
    raise FileNotFoundError(f"{name} has none of {', '.join(_WEIGHTS)}")


def fingerprint(folder: Path) -> str:
    """A digest of the weights, which is the same wherever the folder is copied."""
    digest = hashlib.sha256()
    with (folder / _weights(folder)).open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return f"onnx:{digest.hexdigest()[:32]}"


def _weights(folder: Path) -> str:
    for file in _WEIGHTS:
        if (folder / file).is_file():
            return file
    raise FileNotFoundError(f"{folder} has none of {', '.join(_WEIGHTS)}")
