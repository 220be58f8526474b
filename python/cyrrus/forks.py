"""A forked child has its parent's objects, but none of the threads that served them."""

import os
import weakref
from typing import Protocol


class ForkAware(Protocol):
    def after_fork(self) -> None: ...


_watchers: weakref.WeakSet[ForkAware] = weakref.WeakSet()
_inherited: list[object] = []


def watch_forks(watcher: ForkAware) -> None:
    """Call `watcher.after_fork()` in each child, for as long as `watcher` lives."""
    _watchers.add(watcher)


def leave_to_parent(resource: object) -> None:
    """Keep `resource` from being collected, which would close what the parent still uses."""
    _inherited.append(resource)


def _after_fork() -> None:
    for watcher in list(_watchers):
        watcher.after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
