"""The HTTP connections that all providers share: one pool for each event loop."""

import asyncio
import atexit
import os
import weakref
from collections.abc import AsyncGenerator

MAX_CONNECTIONS = 1000


def _connection_limit() -> int:
    """Leave half of the process's open files to others: a call that waits beats one that fails."""
    open_files = os.sysconf("SC_OPEN_MAX") if hasattr(os, "sysconf") else -1
    return min(MAX_CONNECTIONS, open_files // 2) if open_files > 0 else MAX_CONNECTIONS


class Pool:
    def __init__(self) -> None:
        import aiohttp

        self.session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=_connection_limit()), cookie_jar=aiohttp.DummyCookieJar()
        )
        self.borrowers = 0
        self.retired = False
        self.lifetime = self._live()
        _alive.add(self)

    async def _live(self) -> AsyncGenerator[None]:
        """A loop closes its open generators as it shuts down, which is the only notice that it gives."""
        try:
            yield
        finally:
            await self.session.close()

    async def give_back(self) -> None:
        self.borrowers -= 1
        await self.close_if_done()

    async def close_if_done(self) -> None:
        if self.retired and not self.borrowers and not self.session.closed:
            # Not inside the generator, which a loop that is shutting down may close at the same time.
            await self.session.close()
            await self.lifetime.aclose()


_pools: dict[asyncio.AbstractEventLoop, Pool] = {}
#: Those, and retired ones that a call is still using.
_alive: weakref.WeakSet[Pool] = weakref.WeakSet()
_inherited: list[Pool] = []


async def borrow() -> Pool:
    """The running loop's pool, which stays open until it is given back."""
    loop = asyncio.get_running_loop()
    if loop not in _pools:
        for other in list(_pools):
            if other.is_closed():
                await release(other)
    pool = _pools.get(loop)
    if pool is None or pool.session.closed:
        pool = _pools[loop] = Pool()
        await anext(pool.lifetime)
    pool.borrowers += 1
    return pool


async def release(loop: asyncio.AbstractEventLoop) -> None:
    """Close the loop's pool, or leave that to the last of the calls that are using it."""
    if pool := _pools.pop(loop, None):
        pool.retired = True
        await pool.close_if_done()


def _forget_parent_pools() -> None:
    # The parent still uses these sockets, so the child may neither write to them nor close them.
    _inherited.extend(_alive)
    _pools.clear()


@atexit.register
def _leave_to_the_system() -> None:
    """Keep open pools from being finalised at exit, when their loops may be stopped, busy or the parent's."""
    if remaining := list(_alive):
        import ctypes

        ctypes.pythonapi.Py_IncRef(ctypes.py_object(remaining))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_parent_pools)
