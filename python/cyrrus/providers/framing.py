"""Cutting a stream of bytes into payloads, however the network split it."""

import json
from codecs import BOM_UTF8
from contextlib import suppress
from typing import Protocol

from .faults import explain


class Framing(Protocol):
    def feed(self, data: bytes) -> list[bytes]:
        """The payloads that `data` completes. Empty `data` is the end of the stream."""


class _Lines:
    """Ends lines at CR, LF and CRLF alone: as bytes, U+2028 and its kind stay text."""

    def __init__(self) -> None:
        self._partial = bytearray()
        self._after_cr = False

    def feed(self, data: bytes) -> list[bytes]:
        if not data:
            return [bytes(self._partial), b""]
        if self._after_cr:
            data = data.removeprefix(b"\n")
        self._after_cr = data.endswith(b"\r")
        lines = data.splitlines()
        unfinished = lines.pop() if lines and not data.endswith((b"\r", b"\n")) else b""
        if lines and self._partial:
            lines[0] = bytes(self._partial) + lines[0]
            self._partial.clear()
        self._partial += unfinished
        return lines


class JsonLines:
    def __init__(self) -> None:
        self._lines = _Lines()

    def feed(self, data: bytes) -> list[bytes]:
        return [line for line in self._lines.feed(data) if line.strip()]


class ServerSentEvents:
    """Gives each event's data. That of an `error` event comes wrapped, as {"error": its words}."""

    def __init__(self) -> None:
        self._lines = _Lines()
        self._data: list[bytes] = []
        self._is_error = False

    def feed(self, data: bytes) -> list[bytes]:
        payloads = []
        for line in self._lines.feed(data):
            field, _, value = line.removeprefix(BOM_UTF8).partition(b":")
            if field == b"data":
                self._data.append(value.removeprefix(b" "))
            elif field == b"error" or field.startswith(b"{"):
                # No SSE, but some servers fail in mid-stream with an `error:` line, or with bare JSON.
                self._data.append(value if field == b"error" else line)
                self._is_error = True
            elif field == b"event":
                self._is_error = value.strip() == b"error"
            elif not line:
                if payload := b"\n".join(self._data).strip():
                    payloads.append(_as_error(payload) if self._is_error else payload)
                self._data.clear()
                self._is_error = False
        return payloads


def _as_error(payload: bytes) -> bytes:
    text = payload.decode(errors="replace")
    with suppress(ValueError, RecursionError):
        text = explain(json.loads(text))
    return json.dumps({"error": text or "no explanation given"}).encode()
