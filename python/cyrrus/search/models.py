"""The two kinds of embedding model: one that fastembed runs, and the user's own."""

from __future__ import annotations

import asyncio
import hashlib
import json
import os
import threading
import time
from concurrent.futures import Future
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from cyrrus.hooks import call_hook
from cyrrus.search.worker import Worker

if TYPE_CHECKING:
    from cyrrus.search.encoder import Matrix

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
#: Turns wait this long for a model to download and load. After that they go on without it until it is there.
LOAD_PATIENCE = 10.0
RETRY_AFTER = 300.0

_ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_PROBE = "The quick brown fox asked what time the bank opens, and I said 9 o'clock."

_runtime = Worker("cyrrus-embed")


class Model(Protocol):
    name: str

    @property
    def identity(self) -> str: ...

    async def load(self) -> None: ...

    async def embed(self, texts: list[str]) -> Matrix: ...


class LocalModel:
    """An ONNX sentence model from the Hugging Face hub or a folder."""

    def __init__(self, source: str | Path) -> None:
        self.name = str(source)
        self._source = source
        self._model: Any = None
        self._loading: tuple[int, float, Future[None]] | None = None

    @staticmethod
    def locate(source: str | os.PathLike[str]) -> str | Path:
        """A folder as an absolute path, and a hub name as it is."""
        return source if isinstance(source, str) and not os.path.isdir(source) else Path(source).resolve()

    @cached_property
    def identity(self) -> str:
        return self.name

    async def load(self) -> None:
        if self._model is not None:
            return
        now = time.monotonic()
        if self._loading is None or self._loading[0] != os.getpid():
            self._loading = os.getpid(), now, Future()
            self._loading[2].set_running_or_notify_cancel()
            threading.Thread(
                target=self._load, args=[self._loading[2]], name="cyrrus-load", daemon=True
            ).start()
        _, started, future = self._loading
        if not future.done():
            await asyncio.wait_for(asyncio.wrap_future(future), started + LOAD_PATIENCE - now)
        future.result()

    def _load(self, future: Future[None]) -> None:
        try:
            folder = self._source if isinstance(self._source, Path) else _download(self._source)
            self._model = _runtime.submit(partial(_open, folder)).result()
        except Exception as error:
            future.set_exception(error)
        else:
            future.set_result(None)

    async def embed(self, texts: list[str]) -> Matrix:
        return await asyncio.wrap_future(
            _runtime.submit(lambda: _matrix(self._model.embed(texts), len(texts)))
        )


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    patterns = ["*.json", _ONNX_FILES[0]]
    try:
        return Path(snapshot_download(name, allow_patterns=patterns, local_files_only=True))
    except OSError:
        return Path(snapshot_download(name, allow_patterns=patterns))


def _open(folder: Path) -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    file = next(file for file in _ONNX_FILES if (folder / file).is_file())
    width = json.loads((folder / "config.json").read_bytes())["hidden_size"]
    name = f"cyrrus/{time.monotonic_ns()}"
    TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), width, model_file=file)
    return TextEmbedding(name, threads=1, specific_model_path=str(folder))


class UserModel:
    """An object with `embed(list[str])`, sync or async."""

    def __init__(self, embedder: Any) -> None:
        self._embedder = embedder
        self.name = self.identity = type(embedder).__qualname__
        self._probed = False

    async def load(self) -> None:
        if not self._probed:
            [vector] = await self.embed([_PROBE])
            mark = hashlib.sha256(vector.round(2).tobytes()).hexdigest()[:16]
            self.identity, self._probed = f"{self.name}:{mark}", True

    async def embed(self, texts: list[str]) -> Matrix:
        return _matrix(await call_hook(self._embedder.embed, texts), len(texts))


def _matrix(rows: Any, count: int) -> Matrix:
    import numpy as np

    matrix = np.asarray(list(rows), np.float32)
    if matrix.ndim != 2 or len(matrix) != count or not matrix.size:
        raise ValueError(
            f"embed must return one vector a text, but {count} texts gave the shape {matrix.shape}"
        )
    if not np.isfinite(matrix).all():
        raise ValueError("embed returned a number that is not finite")
    return matrix
