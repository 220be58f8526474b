"""Runs the tools that a message triggered, and turns their output into blocks of data."""

import asyncio
import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ..assembly.assembler import Assembler
from ..assembly.request import Candidates, Request
from ..blocks import TOOL_OUTPUT, data_block, quoted_lines
from ..hooks import call_hook_within
from ..limits import MAX_MESSAGE_CHARS
from ..search.compress import ExtractiveCompressor
from ..slide import Slide
from ..text import CUT_MARK, repair, shorten
from .draft import Draft, logger
from .settings import Settings

# Said outright, or a model that was told to expect output invents some.
_NO_OUTPUT = "(no output)"
_FAILED = "(the tool failed)"
#: Output that is cut shorter than this says nothing.
_LEAST_TOKENS = 8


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


def pack_outputs(
    assembler: Assembler, text: str, candidates: Candidates, outputs: Mapping[str, str | None]
) -> Request:
    """Pack a request. A tool that has run is not wasted: its output is cut to the room that is left."""
    tools = [slide for slide in candidates.slides if slide.id in outputs]
    most = min(assembler.max_context_tokens, max([slide.tool_estimate_tokens for slide in tools], default=0))
    best, best_sent = None, 0
    while True:
        blocks = {s.id: _block(s, outputs[s.id], most, assembler.count) for s in tools}
        request = Request(assembler, text)
        request.pack(replace(candidates, tool_outputs=blocks))
        sent = sum(slide.id in blocks for slide in request.sent[0]) if request.sent else 0
        if best is None or sent > best_sent:
            best, best_sent = request, sent
        if (
            sent == len(tools)
            or (most := min(most, request.room + request.context_tokens) * 7 // 8) < _LEAST_TOKENS
        ):
            return best


def _block(slide: Slide, output: str | None, most: int, count: Callable[[str], int]) -> str:
    if output is None or not output.strip():
        lines = [_FAILED if output is None else _NO_OUTPUT]
    else:
        limit = min(slide.tool_estimate_tokens, most)
        lines = quoted_lines(shorten(output, limit, lambda text: count("\n".join(quoted_lines(text)))))
    return data_block(TOOL_OUTPUT, [f"{slide.id}:", *(lines or [CUT_MARK])])
