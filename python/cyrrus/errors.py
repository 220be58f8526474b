"""Every error that cyrrus raises.

CyrrusError
├── ConfigError (ValueError)    bad slides or settings
├── BudgetError (ValueError)    what must be sent does not fit
├── LimitError (ValueError)     input beyond a stated limit
├── ProviderError               a model call failed
└── StorageError                a store is unusable, or a write is unsaved
"""


class CyrrusError(Exception):
    """The base of every cyrrus error."""


class ConfigError(CyrrusError, ValueError):
    """A slide or a setting is wrong. The message names it."""


class BudgetError(CyrrusError, ValueError):
    """Text that is never cut does not fit the token budget."""


class LimitError(CyrrusError, ValueError):
    """An input is larger than cyrrus accepts."""


class ProviderError(CyrrusError):
    """A model call failed. `status` is the HTTP status, or None when no response came."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class StorageError(CyrrusError):
    """A store cannot be opened or read, or a write is still unsaved."""
