"""The two kinds of embedding model: one that fastembed runs, and the user's own."""

from __future__ import annotations

import asyncio
import hashlib
import os
import threading
import time
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from ..hooks import call_hook, call_hook_within, in_thread
from . import onnx
from .worker import Worker

if TYPE_CHECKING:
    from .encoder import Matrix

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
#: Turns wait this long for a model to download and load. Then they go on without it until it is there.
LOAD_PATIENCE = 15.0
#: How long a user's embedder may take over a batch.
EMBED_PATIENCE = 30.0
#: A model that did not load, or an embedder that hung, is left alone for this long.
RETRY_AFTER = 120.0

_PROBE = "The quick brown fox asked what time the bank opens, and I said 9 o'clock."

_runtime = Worker("cyrrus-embed")


class UnavailableError(Exception):
    """Says why a model cannot be used just now."""


class Model(Protocol):
    name: str
    #: Final once `load` has succeeded.
    identity: str

    async def load(self) -> None: ...

    async def embed(self, texts: list[str]) -> Matrix: ...


class _Attempt(NamedTuple):
    process: int
    started: float
    #: Ends with the reason for failure, or with "".
    outcome: Future[str]


class LocalModel:
    """An ONNX sentence model, from the Hugging Face hub or from a folder."""

    def __init__(self, source: str | Path) -> None:
        self.name = self.identity = str(source)
        self._source = source
        self._model: Any = None
        self._attempt: _Attempt | None = None
        self._attempts = 0

    async def load(self) -> None:
        if self._model is not None:
            return
        attempt = self._current_attempt()
        patience = attempt.started + LOAD_PATIENCE - time.monotonic()
        if self._attempts == 1 and patience > 0 and not attempt.outcome.done():
            await asyncio.wait([asyncio.wrap_future(attempt.outcome)], timeout=patience)
        if self._model is None:
            raise UnavailableError(attempt.outcome.result() if attempt.outcome.done() else "still loading")

    async def embed(self, texts: list[str]) -> Matrix:
        # One text a run: a quantised model scales by the whole batch, so a vector would depend on its
        # company. On one thread that is as fast, and takes 100 MB less.
        job = _runtime.submit(lambda: _matrix(self._model.embed(texts, batch_size=1), len(texts)))
        return await asyncio.wrap_future(job)

    def _current_attempt(self) -> _Attempt:
        attempt, now = self._attempt, time.monotonic()
        if attempt is not None and attempt.process == os.getpid():
            if not attempt.outcome.done() or now < attempt.started + RETRY_AFTER:
                return attempt
        else:
            self._attempts = 0
        self._attempts += 1
        attempt = self._attempt = _Attempt(os.getpid(), now, Future())
        attempt.outcome.set_running_or_notify_cancel()  # so that no waiter can cancel it
        threading.Thread(target=self._load, args=[attempt.outcome], name="cyrrus-load", daemon=True).start()
        return attempt

    def _load(self, outcome: Future[str]) -> None:
        """Downloads happen here, where they may hang. Only native code goes to the runtime's thread."""
        try:
            listed = _runtime.submit(onnx.listed_models).result()
            if isinstance(self._source, Path):
                self.identity = onnx.fingerprint(self._source)
                model = onnx.from_folder(self._source)
            elif self._source.lower() in listed:
                model = onnx.from_list(self._source)
            else:
                model = onnx.from_folder(onnx.download(self._source))
            _runtime.submit(partial(list, model.embed([_PROBE]))).result()  # reads the weights
            self._model = model
        except Exception as error:
            outcome.set_result(f"{type(error).__name__}: {error}")
        else:
            outcome.set_result("")


class UserModel:
    """An object with `embed(list[str])`, sync or async."""

    def __init__(self, embedder: Any) -> None:
        self._embedder = embedder
        self._resting_until = 0.0
        self._probing: asyncio.Task[None] | None = None
        self.name = type(embedder).__qualname__
        declared = getattr(embedder, "identity", None)
        self._known = isinstance(declared, str)
        self.identity = f"{self.name}:{declared}" if self._known else self.name

    async def load(self) -> None:
        if self._known:
            return
        loop, probing = asyncio.get_running_loop(), self._probing
        if probing is None or probing.done() or probing.get_loop() is not loop:
            probing = self._probing = loop.create_task(self._probe())
        await asyncio.shield(probing)  # concurrent turns share it

    async def _probe(self) -> None:
        """Tell the model by what it makes of one sentence, since one class often wraps many models."""
        [vector] = await self.embed([_PROBE])
        # Only the places of the extremes, because a remote model's last digits vary from call to call.
        order = vector.argsort(kind="stable").tolist()
        labels = [getattr(self._embedder, name, None) for name in ("model", "model_name", "name")]
        marks = [label for label in labels if isinstance(label, str)], len(order), order[:2], order[-2:]
        self.identity = f"{self.name}:{hashlib.sha256(ascii(marks).encode()).hexdigest()[:16]}"
        self._known = True

    async def embed(self, texts: list[str]) -> Matrix:
        if time.monotonic() < self._resting_until:
            raise UnavailableError("it timed out")
        try:
            rows: Matrix = await call_hook_within(EMBED_PATIENCE, self._call, texts)
        except TimeoutError:
            self._resting_until = time.monotonic() + RETRY_AFTER
            raise
        return rows

    async def _call(self, texts: list[str]) -> Matrix:
        rows = await call_hook(self._embedder.embed, list(texts))
        return await in_thread(_matrix, rows, len(texts))  # a generator does its work only now


def _matrix(rows: Any, count: int) -> Matrix:
    import numpy as np

    matrix = np.asarray(list(rows), np.float32)
    if matrix.ndim != 2 or len(matrix) != count or not matrix.size:
        raise ValueError(f"embed must return one vector a text, but {count} gave the shape {matrix.shape}")
    if not np.isfinite(matrix).all():
        raise ValueError("embed returned a number that is not finite")
    return matrix
