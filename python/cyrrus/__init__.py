"""Send a chat model only the prompt that matters now."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._kernels import NATIVE, __version__
else:
    # Names load on first use, so that counting tokens does not pay for asyncio and SQLite.
    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'cyrrus' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(_HOMES[name], __name__), name)
        return value


_EXPORTS = {
    "._kernels": "NATIVE __version__",
    ".agent": "Agent AgentConfig",
    ".chat": "StreamChunk",
    ".errors": "BudgetError ConfigError CyrrusError LimitError ProviderError StorageError",
    ".memory.extraction": "extract_facts",
    ".memory.keyvalue": "FileStorage InMemoryStorage Memory SQLiteStorage",
    ".message": "Message",
    ".packing": "TokenKnapsack",
    ".projector": "Projector",
    ".routing.files": "load_slides",
    ".routing.router": "IntentRouter",
    ".slide": "Slide",
    ".tokens": "EstimationCounter TiktokenCounter TokenCounter estimate_tokens get_token_counter",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

__all__ = ["NATIVE", "__version__"]
