"""One try at sending a request."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urljoin, urlsplit

from . import pool
from .endpoint import Endpoint
from .faults import Fault, http_fault

if TYPE_CHECKING:
    from aiohttp import ClientResponse

CONNECT_TIMEOUT = 5.0
MAX_REDIRECTS = 5
MAX_ERROR_BYTES = 1 << 16


# Not an `asynccontextmanager`: a loop that shuts down closes generators in any order, inner ones too.
class Attempt:
    """Entering gives a successful response. Whatever fails, then or while it is read, is a `Fault`."""

    def __init__(self, endpoint: Endpoint, body: bytes, timeout: float | None, stream: bool) -> None:
        import aiohttp

        self._endpoint = endpoint
        self._body = body
        self._timeout = timeout
        # A stream may last as long as it likes, provided that it never falls silent.
        self._limits = aiohttp.ClientTimeout(
            total=None if stream else timeout,
            sock_read=timeout if stream else None,
            sock_connect=min(timeout or CONNECT_TIMEOUT, CONNECT_TIMEOUT),
        )
        self._response: ClientResponse | None = None

    async def __aenter__(self) -> ClientResponse:
        self._pool = await pool.borrow()
        try:
            return await self._send()
        except BaseException as error:
            await self.__aexit__(type(error), error, None)
            raise

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._response is not None:
            self._response.release()
        await self._pool.give_back()
        if error is not None and (fault := self._as_fault(error)):
            fault.status = None if self._response is None else self._response.status
            raise fault

    async def _send(self) -> ClientResponse:
        url = self._endpoint.full_url
        for _ in range(1 + MAX_REDIRECTS):
            response = self._response = await self._pool.session.post(
                url,
                data=self._body,
                headers=self._endpoint.headers,
                proxy=self._endpoint.proxy,
                timeout=self._limits,
                allow_redirects=False,
            )
            if response.status < 300:
                return response
            if response.status >= 400 or "location" not in response.headers:
                raise http_fault(response.status, response.headers, await _error_body(response))
            url = _redirect(url, response.status, response.headers["location"])
            response.release()
        raise Fault("too many redirects")

    def _as_fault(self, error: BaseException) -> Fault | None:
        import aiohttp

        if isinstance(error, aiohttp.ConnectionTimeoutError):
            return Fault(f"timed out after {self._limits.sock_connect} s of connecting", passing=True)
        if isinstance(error, asyncio.TimeoutError):
            return Fault(f"timed out after {self._timeout} s", passing=True)
        if isinstance(error, aiohttp.ClientError | aiohttp.http.HttpProcessingError | OSError):
            return Fault(f"the connection failed: {error}", passing=True)
        return error if isinstance(error, Fault) else None


def _redirect(url: str, status: int, location: str) -> str:
    """Follow only a redirect that keeps the request whole and on the same server."""
    with suppress(ValueError):
        target = urljoin(url, location)
        if status in (307, 308) and urlsplit(target)[:2] == urlsplit(url)[:2]:
            return target
    raise Fault(f"redirected to {location}; if you trust that address, make it the base_url")


async def _error_body(response: ClientResponse) -> bytes:
    body = b""
    with suppress(Exception):  # the status decides what happens next, even if the explanation is cut off
        while len(body) < MAX_ERROR_BYTES and (data := await response.content.readany()):
            body += data
    return body
