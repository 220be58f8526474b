"""The checked settings of a Projector."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import ConfigError
from ..limits import require_callable, require_count, require_seconds

Hook = Callable[..., Any]


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    max_context_tokens: int
    max_prompt_tokens: int | None
    recall_tokens: int
    layout: str
    history_window: int
    history_verbatim_turns: int
    max_active_turns: int
    max_ghost_slides: int
    max_sessions: int
    trace_log_size: int
    timeout: float | None
    hook_timeout: float
    tool_executor_timeout: float
    extractor_mode: str
    compress_tool_output: bool
    tool_executors: Mapping[str, Hook]
    renderer: Hook | None
    history_summarizer: Hook | None
    tray_factory: Hook | None
    router: Any
    knapsack: Any
    compressor: Any

    def __post_init__(self) -> None:
        for name in (
            "max_context_tokens",
            "recall_tokens",
            "history_window",
            "history_verbatim_turns",
            "max_active_turns",
            "max_ghost_slides",
            "trace_log_size",
        ):
            require_count(name, getattr(self, name))
        require_count("max_sessions", self.max_sessions, least=1)
        if self.max_prompt_tokens is not None:
            require_count("max_prompt_tokens", self.max_prompt_tokens, least=1)
        if self.timeout is not None:
            require_seconds("timeout", self.timeout)
        require_seconds("hook_timeout", self.hook_timeout)
        require_seconds("tool_executor_timeout", self.tool_executor_timeout)
        for name, choices in (("layout", ("system", "cached")), ("extractor_mode", ("replace", "merge"))):
            if getattr(self, name) not in choices:
                raise ConfigError(
                    f"{name} must be {choices[0]!r} or {choices[1]!r}, not {getattr(self, name)!r}"
                )
        for name in ("renderer", "history_summarizer", "tray_factory"):
            if getattr(self, name) is not None:
                require_callable(name, getattr(self, name))
        for name, method in (("router", "route"), ("knapsack", "pack"), ("compressor", "compress")):
            if getattr(self, name) is not None:
                require_callable(f"{name}.{method}", getattr(getattr(self, name), method, None))
        if not isinstance(self.tool_executors, Mapping):
            raise ConfigError("tool_executors must map each handler's name to a function")
        for handler, executor in self.tool_executors.items():
            require_callable(f"tool_executors[{handler!r}]", executor)
