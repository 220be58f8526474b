"""From texts to unit vectors, whatever the model."""

from __future__ import annotations

import asyncio
import logging
import os
import re
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from ..errors import ConfigError
from ..extras import needs_extra
from ..text import repair
from .models import DEFAULT_MODEL, LocalModel, Model, UserModel
from .stopwords import ENGLISH_TERMS, is_foreign
from .terms import terms
from .vectors import unit

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Matrix: TypeAlias = "NDArray[np.float32]"
#: Gives a row for each text, from a store where it can, or None when there is no working model.
Embed: TypeAlias = "Callable[[list[str]], Awaitable[Matrix | None]]"
_Request: TypeAlias = "tuple[list[str], asyncio.Future[Matrix | None]]"

BATCH_SIZE = 32
#: Sentence models are trained on a few hundred tokens, and their cost grows with the square of the length.
LONGEST_TEXT = 1_000

#: One model gives unrelated texts a cosine of 0, and another 0.7. These find out which: see `baseline`.
UNRELATED = (
    "The old lighthouse keeper painted his fence green.",
    "Granite forms when magma cools slowly underground.",
    "Who translated those medieval poems?",
    "purple giraffes never learned to juggle",
)

_ACCENTED = re.compile("[\u00c0-\u024f\u1e00-\u1eff]")
_LATIN_LETTER = re.compile("[A-Za-z\u00c0-\u024f\u1e00-\u1eff]")

_log = logging.getLogger("cyrrus")


def resolve_encoder(embedder: object) -> Encoder | None:
    """The encoder that an `embedder=` argument asks for. Nothing is loaded until it is used."""
    if embedder is None or embedder is False:
        return None
    if isinstance(embedder, Encoder):
        return embedder
    if isinstance(embedder, str) and embedder == "auto":
        return _shared_encoder(DEFAULT_MODEL) if find_spec("fastembed") else None
    if isinstance(embedder, str | os.PathLike):
        _require("fastembed", "An embedding model")
        name = os.fspath(embedder)
        is_folder = not isinstance(embedder, str) or os.path.isdir(name)
        return _shared_encoder(Path(name).resolve() if is_folder else name)
    if callable(getattr(embedder, "embed", None)):
        _require("numpy", "An embedder")
        return Encoder(UserModel(embedder))
    raise ConfigError(
        'embedder must be "auto", False, a model\'s name or folder, or an object with embed(list[str]), '
        f"not {type(embedder).__name__}"
    )


def _require(module: str, feature: str) -> None:
    with needs_extra("embeddings", feature):
        if find_spec(module) is None:
            raise ModuleNotFoundError(name=module)


@cache
def _shared_encoder(source: str | Path) -> Encoder:
    return Encoder(LocalModel(source), english_only=source == DEFAULT_MODEL)


def baseline(unrelated: Matrix, vectors: Matrix) -> float:
    """The cosine that means "nothing to do with `vectors`", given the vectors of UNRELATED."""
    return min(max(float((vectors @ unrelated.T).mean()), 0.0), 0.95)


class Encoder:
    """Batches the texts of concurrent callers for a model, and turns its failures into None."""

    def __init__(self, model: Model, *, english_only: bool = False) -> None:
        self._model = model
        self._english_only = english_only
        self._unrelated: Matrix | None = None
        # Each event loop has a queue of its own, so an async embedder runs on the loop that asked.
        self._queues: dict[asyncio.AbstractEventLoop, tuple[deque[_Request], asyncio.Task[None]]] = {}
        self._failing = False
        self._width = 0

    @property
    def identity(self) -> str:
        """Changes with the model. Await `ready` first: a user's embedder is known by what it returns."""
        return self._model.identity

    def reads(self, text: str) -> bool:
        """False for a language that the model never learned, in which all texts look alike to it."""
        if not self._english_only:
            return True
        sample = text[:LONGEST_TEXT]
        if is_foreign(words := terms(sample)):
            return False
        if sample.isascii():
            return True
        if ENGLISH_TERMS.isdisjoint(words) and sum(map(bool, map(_ACCENTED.search, words))) > 1:
            return False
        return 2 * len(_LATIN_LETTER.findall(sample)) >= sum(map(str.isalpha, sample))

    async def unrelated(self) -> Matrix | None:
        """The vectors of UNRELATED."""
        if self._unrelated is None:
            self._unrelated = await self.encode(UNRELATED)
        return self._unrelated

    async def ready(self) -> bool:
        """Load the model if need be, and say whether it works."""
        try:
            await self._model.load()
        except Exception as error:
            self._report(error)
            return False
        return True

    async def encode(self, texts: Sequence[str]) -> Matrix | None:
        """A unit float32 row for each text, or None when the model is unavailable."""
        if not await self.ready():
            return None
        import numpy as np

        # One batch at a time, so that a query never waits behind a long backlog.
        parts = []
        for start in range(0, len(texts), BATCH_SIZE):
            part = await self._enqueue(
                [repair(text[:LONGEST_TEXT]) for text in texts[start : start + BATCH_SIZE]]
            )
            if part is None:
                return None
            parts.append(part)
        return np.concatenate(parts) if parts else np.empty((0, self._width), np.float32)

    def _enqueue(self, texts: list[str]) -> asyncio.Future[Matrix | None]:
        loop = asyncio.get_running_loop()
        if loop not in self._queues or self._queues[loop][1].done():
            # Also lets go of loops that have ended.
            for ended in [other for other in list(self._queues) if other.is_closed()]:
                self._queues.pop(ended, None)
            queue: deque[_Request] = deque()
            self._queues[loop] = queue, loop.create_task(self._drain(queue))
        future: asyncio.Future[Matrix | None] = loop.create_future()
        self._queues[loop][0].append((texts, future))
        return future

    async def _drain(self, queue: deque[_Request]) -> None:
        while queue:
            texts: list[str] = []
            shares = []
            while queue and len(texts) < BATCH_SIZE:
                own, future = queue.popleft()
                if not future.cancelled():
                    shares.append((future, slice(len(texts), len(texts) + len(own))))
                    texts += own
            rows = await self._embed(texts) if texts else None
            for future, share in shares:
                if not future.cancelled():
                    future.set_result(None if rows is None else rows[share])

    async def _embed(self, texts: list[str]) -> Matrix | None:
        try:
            rows = await self._model.embed(texts)
            if self._width not in (0, rows.shape[1]):
                raise ValueError(f"vectors had {self._width} numbers and now have {rows.shape[1]}")
        except Exception as error:
            self._report(error)
            return None
        self._failing, self._width = False, rows.shape[1]
        return unit(rows)

    def _report(self, error: Exception) -> None:
        if not self._failing:
            self._failing = True
            _log.warning("Searching by words alone: no embeddings from %s: %r", self._model.name, error)
