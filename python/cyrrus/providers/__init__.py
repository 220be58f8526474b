"""Ready-made `llm_call`s for the usual model services, with no vendor SDK."""

from ..chat import Reply, StreamChunk, Usage
from ..errors import ProviderError
from .provider import Provider
from .vendors import anthropic, from_name, groq, ollama, openai, openai_compatible

__all__ = [
    "Provider",
    "ProviderError",
    "Reply",
    "StreamChunk",
    "Usage",
    "anthropic",
    "from_name",
    "groq",
    "ollama",
    "openai",
    "openai_compatible",
]
