"""Deadlines, on every supported Python."""

import sys
from collections.abc import Awaitable
from typing import TypeVar

if sys.version_info >= (3, 11):
    from asyncio import timeout, timeout_at
else:
    from async_timeout import timeout, timeout_at

__all__ = ["timeout", "until"]

T = TypeVar("T")


def until(deadline: float | None, work: Awaitable[T]) -> Awaitable[T]:
    """`work`, cancelled at a time of the loop's clock. It runs in the caller's task, unlike in `wait_for`."""
    return work if deadline is None else _until(deadline, work)


async def _until(deadline: float, work: Awaitable[T]) -> T:
    async with timeout_at(deadline):
        return await work
