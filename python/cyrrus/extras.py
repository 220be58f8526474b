"""Imports of optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    """Turn a failed import in the block into a message that names the extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{feature} needs {error.name}, which comes with the {extra!r} extra of cyrrus-rs: "
            f'run pip install ".[{extra}]" in a clone',
            name=error.name,
        ) from error
