"""Each service's address, credentials and habits. `Provider` describes the settings that they share."""

import ipaddress
import os
import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

from ..errors import ConfigError
from .endpoint import Endpoint
from .formats.anthropic import AnthropicFormat
from .formats.ollama import OllamaFormat
from .formats.openai import OpenAIFormat
from .provider import Provider

Headers = Mapping[str, str]

ANTHROPIC_VERSION = "2026-10-21"
#: The last version that takes temperature, top_p and top_k.
ANTHROPIC_SAMPLING_VERSION = "2023-06-01"
ANTHROPIC_MAX_TOKENS = 4096
OLLAMA_PORT = 11434
#: OpenAI's models take cache breakpoints from this version on, and earlier ones refuse them.
FIRST_GPT_WITH_BREAKPOINTS = (5, 6)


def ollama(
    model: str,
    base_url: str | None = None,
    *,
    api_key: str | None = None,
    headers: Headers | None = None,
    **settings: Any,
) -> Provider:
    """A model served by Ollama. Reads OLLAMA_HOST and OLLAMA_API_KEY."""
    base_url, is_local = _ollama_address(base_url or _variable("OLLAMA_HOST"))
    sent = {**_bearer(_key(api_key, "OLLAMA_API_KEY")), **(headers or {})}
    endpoint = Endpoint(base_url, "/api/chat", sent, direct=is_local)
    return Provider("ollama", model, OllamaFormat(), endpoint, **settings)


def openai(
    model: str,
    api_key: str | None = None,
    base_url: str | None = None,
    *,
    headers: Headers | None = None,
    **settings: Any,
) -> Provider:
    """An OpenAI model. Reads OPENAI_API_KEY, OPENAI_BASE_URL, OPENAI_ORG_ID and OPENAI_PROJECT_ID."""
    key = _key(api_key, "OPENAI_API_KEY")
    base_url = base_url or _variable("OPENAI_BASE_URL") or _hosted("https://api.openai.com/v1", key, "OPENAI")
    sent = _bearer(key)
    for header, variable in ("openai-organization", "OPENAI_ORG_ID"), ("openai-project", "OPENAI_PROJECT_ID"):
        if value := _variable(variable):
            sent[header] = value
    endpoint = Endpoint(base_url, "/chat/completions", {**sent, **(headers or {})})
    wire_format = OpenAIFormat("max_completion_tokens", cache_marks=_takes_breakpoints(model))
    return Provider("openai", model, wire_format, endpoint, **settings)


def anthropic(
    model: str,
    api_key: str | None = None,
    max_tokens: int | None = None,
    *,
    base_url: str | None = None,
    headers: Headers | None = None,
    **settings: Any,
) -> Provider:
    """An Anthropic model. Reads ANTHROPIC_API_KEY or else ANTHROPIC_AUTH_TOKEN, and ANTHROPIC_BASE_URL."""
    if key := _key(api_key, "ANTHROPIC_API_KEY"):
        sent = {"x-api-key": key}  # for gateways that read only this header
    else:
        sent, key = {}, _key(api_key, "ANTHROPIC_AUTH_TOKEN")
    base_url = (
        base_url or _variable("ANTHROPIC_BASE_URL") or _hosted("https://api.anthropic.com", key, "ANTHROPIC")
    )
    fields = {**settings, **(settings.get("extra_body") or {})}
    samples = any(fields.get(name) is not None for name in ("temperature", "top_p", "top_k"))
    sent["anthropic-version"] = ANTHROPIC_SAMPLING_VERSION if samples else ANTHROPIC_VERSION
    endpoint = Endpoint(base_url, "/v1/messages", {**sent, **_bearer(key), **(headers or {})})
    limit = ANTHROPIC_MAX_TOKENS if max_tokens is None else max_tokens
    return Provider("anthropic", model, AnthropicFormat(), endpoint, max_tokens=limit, **settings)


def groq(
    model: str,
    api_key: str | None = None,
    *,
    base_url: str | None = None,
    headers: Headers | None = None,
    **settings: Any,
) -> Provider:
    """A model served by Groq. Reads GROQ_API_KEY and GROQ_BASE_URL."""
    key = _key(api_key, "GROQ_API_KEY")
    base_url = base_url or _variable("GROQ_BASE_URL") or _hosted("https://api.groq.com", key, "GROQ")
    endpoint = Endpoint(base_url, "/openai/v1/chat/completions", {**_bearer(key), **(headers or {})})
    wire_format = OpenAIFormat("max_completion_tokens", asks_for_usage=False)
    return Provider("groq", model, wire_format, endpoint, **settings)


def openai_compatible(
    base_url: str,
    model: str,
    api_key: str | None = None,
    *,
    headers: Headers | None = None,
    **settings: Any,
) -> Provider:
    """Any server that speaks Chat Completions. It is sent no key but the one given here."""
    endpoint = Endpoint(base_url, "/chat/completions", {**_bearer(_key(api_key)), **(headers or {})})
    return Provider("openai_compatible", model, OpenAIFormat("max_tokens"), endpoint, **settings)


_VENDORS: dict[str, Callable[..., Provider]] = {
    vendor.__name__: vendor for vendor in (ollama, openai, anthropic, groq, openai_compatible)
}


def from_name(name: str, **settings: Any) -> Provider:
    """The provider for a name such as "ollama/llama3.2" or "groq/openai/gpt-oss-20b"."""
    vendor, _, model = name.partition("/") if isinstance(name, str) else ("", "", "")
    if vendor not in _VENDORS or not model:
        raise ConfigError(f'model must be "provider/name" with one of {", ".join(_VENDORS)}, not {name!r}')
    if vendor == "openai_compatible":
        settings.setdefault("base_url", None)
    return _VENDORS[vendor](model=model, **settings)


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _key(given: str | None, variable: str | None = None) -> str:
    if given is None:
        return _variable(variable) if variable else ""
    if not isinstance(given, str):
        raise ConfigError(f"api_key must be a string, not {type(given).__name__}")
    return given.strip()


def _bearer(key: str) -> dict[str, str]:
    return {"authorization": f"Bearer {key}"} if key else {}


def _hosted(base_url: str, key: str, prefix: str) -> str:
    """The vendor's own address, which unlike a gateway's is of no use without a key."""
    if not key:
        raise ConfigError(f"{base_url} needs a key: pass api_key or set {prefix}_API_KEY")
    return base_url


def _takes_breakpoints(model: str) -> bool:
    found = re.match(r"(?:ft:)?gpt-(\d)(?:\.(\d+))?\b", str(model))
    return found is not None and (int(found[1]), int(found[2] or 0)) >= FIRST_GPT_WITH_BREAKPOINTS


def _ollama_address(address: str) -> tuple[str, bool]:
    """Read an address as Ollama reads OLLAMA_HOST, and say whether it is this machine's."""
    has_scheme = "://" in address
    try:
        parts = urlsplit(address if has_scheme else "http://" + _bracketed(address))
        port = parts.port or (None if has_scheme else OLLAMA_PORT)
    except ValueError:
        raise ConfigError("Ollama's address must look like localhost:11434 or https://host") from None
    # The variable doubles as the server's listen address, to which Windows cannot connect.
    host = parts.hostname or "127.0.0.1"
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    credentials, at, _ = parts.netloc.rpartition("@")
    netloc = credentials + at + _bracketed(host) + (f":{port}" if port else "")
    path = parts.path.rstrip("/").removesuffix("/v1")  # its OpenAI-style routes, which are not used here
    is_local = host in ("localhost", "::1") or re.fullmatch(r"127(\.\d+){3}", host) is not None
    return parts._replace(netloc=netloc, path=path).geturl(), is_local


def _bracketed(host: str) -> str:
    try:
        return f"[{ipaddress.IPv6Address(host)}]"
    except ValueError:
        return host
