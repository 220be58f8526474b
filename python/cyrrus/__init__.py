"""Send a chat model only the prompt that matters now."""

from importlib import import_module

TYPE_CHECKING = False  # importing typing would take as long as loading a vocabulary

if TYPE_CHECKING:
    from ._kernels import NATIVE, __version__
    from .agent import Agent, AgentConfig
    from .chat import StreamChunk
    from .context import ContextConfig, ContextManager, ContextManagerSync, ContextResult
    from .errors import BudgetError, ConfigError, CyrrusError, LimitError, ProviderError, StorageError
    from .history.summarizer import LLMSummarizer, SummaryLevel
    from .history.window import MessageWindow
    from .memory.backends import MemoryBackend, PostgresBackend, SQLiteBackend
    from .memory.extraction import RULES, FactExtractor, Rule, extract_facts
    from .memory.keyvalue import FileStorage, InMemoryStorage, Memory, SQLiteStorage
    from .memory.vault import MemoryVault
    from .message import Message
    from .packing import TokenKnapsack
    from .projector import Projector
    from .routing.files import load_slides
    from .routing.router import IntentRouter
    from .routing.tray import SlideTray
    from .slide import Slide
    from .tokens import EstimationCounter, TiktokenCounter, TokenCounter, estimate_tokens, get_token_counter
else:
    # Names load on first use, so that counting tokens does not pay for asyncio and SQLite.
    def __getattr__(name):
        if name in ("adapters", "providers", "renderers"):
            return import_module(f".{name}", __name__)
        if name not in _HOMES:
            raise AttributeError(f"module 'cyrrus' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(_HOMES[name], __name__), name)
        return value

    def __dir__():
        return __all__


_EXPORTS = {
    "._kernels": "NATIVE __version__",
    ".agent": "Agent AgentConfig",
    ".chat": "StreamChunk",
    ".context": "ContextConfig ContextManager ContextManagerSync ContextResult",
    ".errors": "BudgetError ConfigError CyrrusError LimitError ProviderError StorageError",
    ".history.summarizer": "LLMSummarizer SummaryLevel",
    ".history.window": "MessageWindow",
    ".memory.backends": "MemoryBackend PostgresBackend SQLiteBackend",
    ".memory.extraction": "RULES FactExtractor Rule extract_facts",
    ".memory.keyvalue": "FileStorage InMemoryStorage Memory SQLiteStorage",
    ".memory.vault": "MemoryVault",
    ".message": "Message",
    ".packing": "TokenKnapsack",
    ".projector": "Projector",
    ".routing.files": "load_slides",
    ".routing.router": "IntentRouter",
    ".routing.tray": "SlideTray",
    ".slide": "Slide",
    ".tokens": "EstimationCounter TiktokenCounter TokenCounter estimate_tokens get_token_counter",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

__all__ = [
    "NATIVE",
    "RULES",
    "Agent",
    "AgentConfig",
    "BudgetError",
    "ConfigError",
    "ContextConfig",
    "ContextManager",
    "ContextManagerSync",
    "ContextResult",
    "CyrrusError",
    "EstimationCounter",
    "FactExtractor",
    "FileStorage",
    "InMemoryStorage",
    "IntentRouter",
    "LLMSummarizer",
    "LimitError",
    "Memory",
    "MemoryBackend",
    "MemoryVault",
    "Message",
    "MessageWindow",
    "PostgresBackend",
    "Projector",
    "ProviderError",
    "Rule",
    "SQLiteBackend",
    "SQLiteStorage",
    "Slide",
    "SlideTray",
    "StorageError",
    "StreamChunk",
    "SummaryLevel",
    "TiktokenCounter",
    "TokenCounter",
    "TokenKnapsack",
    "__version__",
    "estimate_tokens",
    "extract_facts",
    "get_token_counter",
    "load_slides",
]
