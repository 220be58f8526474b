"""A key-value store in one JSON file: {"<key>": {"key": ..., "value": ..., "metadata": {}}}."""

import asyncio
import json
import logging
import os
import shutil
import tempfile
import threading
import time
from collections import deque
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any

from ...errors import StorageError
from .base import Memory, Metadata, checked_key, checked_metadata, to_json

logger = logging.getLogger("cyrrus")

LOCK_PATIENCE = 30.0
#: A file younger than this many seconds can change again without its timestamp showing it.
TIMESTAMP_RESOLUTION = 2.0

#: Each entry as JSON text, so that no caller shares an object with the store and a write encodes one entry.
Entries = dict[str, str]
#: A key and its new entry, or None to clear the store.
Change = tuple[str, str] | None


class FileStorage(Memory):
    """Keeps JSON values in a file that instances and processes may share. Every write replaces it whole."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(os.path.realpath(Path(path).expanduser()))
        self._mutex = threading.Lock()
        self._waiting: deque[tuple[Change, Future[None]]] = deque()
        self._content: bytes | None = None
        self._entries: Entries = {}
        self._version: object = None
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._read()
        except (OSError, StorageError) as error:
            logger.warning("%s starts empty: %s", self.path, error)

    async def store(self, key: str, value: Any, metadata: Metadata | None = None) -> None:
        entry = {"key": checked_key(key), "value": value, "metadata": checked_metadata(metadata)}
        await self._apply((key, to_json(key, entry)))

    async def retrieve(self, key: str) -> Any:
        entry = (await asyncio.to_thread(self._read)).get(checked_key(key))
        return json.loads(entry)["value"] if entry else None

    async def list_keys(self) -> list[str]:
        return list(await asyncio.to_thread(self._read))

    async def clear(self) -> None:
        """Delete every entry, and the file."""
        await self._apply(None)

    async def _apply(self, change: Change) -> None:
        outcome: Future[None] = Future()
        self._waiting.append((change, outcome))
        try:
            await asyncio.to_thread(self._save_waiting)
        finally:
            outcome.cancel()  # withdraws the change of a cancelled caller, unless it is being written
        outcome.result()

    def _save_waiting(self) -> None:
        """Save every change that has queued up, in order and with one write."""
        with self._mutex:
            waiting = (self._waiting.popleft() for _ in range(len(self._waiting)))
            batch = [
                (change, outcome) for change, outcome in waiting if outcome.set_running_or_notify_cancel()
            ]
            try:
                if batch:
                    self._save([change for change, _ in batch])
            except Exception as error:
                for _, outcome in batch:
                    outcome.set_exception(StorageError(f"cannot write {self.path}: {error}"))
            else:
                for _, outcome in batch:
                    outcome.set_result(None)

    def _save(self, changes: list[Change]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._file_lock():
            entries = dict(self._load_or_set_aside())
            for change in changes:
                if change is None:
                    entries.clear()
                else:
                    entries[change[0]] = change[1]
            content = None
            if entries:
                lines = ",\n".join(f"  {json.dumps(key)}: {entry}" for key, entry in entries.items())
                content = f"{{\n{lines}\n}}\n".encode()
                self._replace(content)
            else:
                self.path.unlink(missing_ok=True)
            self._content, self._entries, self._version = content, entries, None

    def _replace(self, content: bytes) -> None:
        draft = self._beside("tmp")
        try:
            draft.unlink(missing_ok=True)  # left by a process that was killed
            with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            with suppress(FileNotFoundError):
                shutil.copymode(self.path, draft)
            draft.replace(self.path)
        finally:
            draft.unlink(missing_ok=True)

    def _read(self) -> Entries:
        with self._mutex:
            try:
                # Windows cannot replace a file that is being read. Elsewhere a reader needs no lock.
                with suppress(ValueError), self._file_lock() if os.name == "nt" else nullcontext():
                    return self._load()
                with self._file_lock():
                    return self._load_or_set_aside()
            except (PermissionError, IsADirectoryError, NotADirectoryError) as error:
                # Writes fail for the same reason, so nothing is overwritten on the strength of this.
                logger.warning("%s is taken as empty: %s", self.path, error)
                return {}
            except OSError as error:
                raise StorageError(f"cannot read {self.path}: {error}") from error

    def _load(self) -> Entries:
        """The file's entries as they are now. Raises ValueError if it is corrupt."""
        try:
            status = self.path.stat()
            version = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
            if version == self._version:
                return self._entries
            settled = time.time() - status.st_mtime > TIMESTAMP_RESOLUTION
            content = self.path.read_bytes()
        except FileNotFoundError:
            return {}
        if content != self._content:
            self._entries, self._content = _parse(content), content
        self._version = version if settled else None
        return self._entries

    def _load_or_set_aside(self) -> Entries:
        try:
            return self._load()
        except ValueError as error:
            handle, kept = tempfile.mkstemp(prefix=f"{self.path.name}.corrupt-", dir=self.path.parent)
            os.close(handle)
            self.path.replace(kept)
            logger.warning(
                "%s is corrupt (%s). It is kept as %s, and the store is empty", self.path, error, kept
            )
            return {}

    def _file_lock(self) -> AbstractContextManager[object]:
        from filelock import FileLock

        return FileLock(self._beside("lock")).acquire(LOCK_PATIENCE, poll_interval=0.005)

    def _beside(self, suffix: str) -> Path:
        return self.path.with_name(f".{self.path.name}.{suffix}")


def _parse(content: bytes) -> Entries:
    try:
        document = json.loads(content)
        if not isinstance(document, dict):
            raise ValueError("it does not hold a JSON object")
        for key, entry in document.items():
            if not isinstance(entry, dict) or "value" not in entry:
                raise ValueError(f'the entry {key!r} has no "value"')
        return {key: json.dumps(entry) for key, entry in document.items()}
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
