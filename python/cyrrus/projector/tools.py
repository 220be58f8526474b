"""Runs the tools that a message triggered, and turns their output into blocks of data."""

import asyncio
import json
from collections.abc import Callable
from typing import Any

from ..blocks import TOOL_OUTPUT, data_block, quoted_lines
from ..hooks import call_hook_within
from ..limits import MAX_MESSAGE_CHARS
from ..search.compress import ExtractiveCompressor
from ..slide import Slide
from ..text import repair, shorten
from .draft import Draft, logger
from .settings import Settings

# Said outright, or a model that was told to expect output invents some.
_NO_OUTPUT = "(no output)"
_FAILED = "(the tool failed)"


class Tools:
    def __init__(self, settings: Settings) -> None:
        self._executors = settings.tool_executors
        self._timeout = settings.tool_executor_timeout
        self._hook_timeout = settings.hook_timeout
        self._compressor = (
            (settings.compressor or ExtractiveCompressor()) if settings.compress_tool_output else None
        )

    async def run(self, draft: Draft, slides: list[Slide]) -> dict[str, str | None]:
        """The text that each slide's tool gave, or None if it failed. Slides with one handler share a run."""
        handlers = list(dict.fromkeys(slide.handler for slide in slides))
        outcomes = await asyncio.gather(*(self._run(draft, handler) for handler in handlers))
        by_handler = dict(zip(handlers, outcomes, strict=True))
        outputs: dict[str, str | None] = {}
        calls = draft.tool_calls = list[dict[str, Any]]()
        for slide in slides:
            outputs[slide.id], status, error = by_handler[slide.handler]
            calls.append({"tool": slide.id, "status": status, "error": error})
        return outputs

    async def _run(self, draft: Draft, handler: str | None) -> tuple[str | None, str, str | None]:
        try:
            if handler is None or handler not in self._executors:
                raise LookupError(f"tool_executors has no {handler!r}")
            output = _as_text(
                await call_hook_within(
                    draft.patience(self._timeout), self._executors[handler], draft.query.text
                )
            )
        except Exception as error:
            logger.warning("The tool %r failed, and the turn goes on without it: %r", handler, error)
            return (
                None,
                "timeout" if isinstance(error, TimeoutError) else "error",
                f"{type(error).__name__}: {error}",
            )
        if self._compressor and output:
            try:
                output = _as_text(
                    await call_hook_within(
                        draft.patience(self._hook_timeout), self._compress, output, draft.query.text
                    )
                )
            except Exception as error:
                draft.note_failure("compressor", error)
        return output, "ok", None

    def _compress(self, output: str, question: str) -> Any:
        return self._compressor and self._compressor.compress(output, question, max_sentences=3)


def _as_text(output: object) -> str:
    if isinstance(output, bytes):
        output = output.decode(errors="replace")
    elif isinstance(output, dict | list | tuple):
        try:
            output = json.dumps(output, ensure_ascii=False, default=str)
        except TypeError:  # keys that JSON cannot hold
            output = str(output)
    return "" if output is None else repair(str(output)[:MAX_MESSAGE_CHARS])


def output_block(slide: Slide, output: str | None, budget: int, count: Callable[[str], int]) -> str:
    """The output, cut to the slide's estimate, and further if the slide would not fit `budget`."""
    heading = f"{slide.id}:"
    overhead = count(f"{slide.content}\n\n") + count(f"{data_block(TOOL_OUTPUT, [heading, _FAILED])}\n\n")
    limit = min(slide.tool_estimate_tokens, budget - overhead)
    lines = quoted_lines(shorten(output or "", limit, lambda text: count("\n".join(quoted_lines(text)))))
    return data_block(TOOL_OUTPUT, [heading, *(lines or [_FAILED if output is None else _NO_OUTPUT])])
