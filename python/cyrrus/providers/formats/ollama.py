"""Ollama's own /api/chat. Its OpenAI-style route cannot be told to keep a long prompt whole."""

from collections.abc import Sequence

from ...chat import ChatMessage, Usage
from ..framing import JsonLines
from .base import Json, Reader, WireFormat, arguments_of, count, inline_image, string, text_of

#: Settings that Ollama reads from `options` and silently ignores anywhere else.
_OPTIONS = {
    *("temperature", "top_k", "top_p", "min_p", "typical_p", "seed", "stop"),
    *("repeat_last_n", "repeat_penalty", "presence_penalty", "frequency_penalty"),
    *("num_predict", "num_keep", "num_ctx", "num_batch", "num_gpu", "num_thread", "main_gpu", "use_mmap"),
}


class OllamaFormat(WireFormat):
    def request(self, messages: Sequence[ChatMessage], fields: Json, stream: bool) -> Json:
        # Left to truncate, the server drops old turns and then the system prompt, and reports success.
        body: Json = {"messages": list(map(_message, messages)), "stream": stream, "truncate": False}
        options = dict(fields.get("options") or {})
        for name, value in fields.items():
            name = "num_predict" if name == "max_tokens" else name
            if name not in _OPTIONS:
                body[name] = value
            elif value is not None:
                options[name] = [value] if name == "stop" and isinstance(value, str) else value
        return body | {"options": options or None}

    def reader(self) -> Reader:
        return _OllamaReader()


def _message(message: ChatMessage) -> ChatMessage:
    content = message.get("content")
    converted = {**message, "content": text_of(content)}
    if message["role"] == "developer":
        converted["role"] = "system"
    if isinstance(content, list) and (images := [_image(part) for part in content if part["type"] != "text"]):
        converted["images"] = images
    if calls := message.get("tool_calls"):
        converted["tool_calls"] = [
            {**call, "function": {**call["function"], "arguments": arguments_of(call)}} for call in calls
        ]
    return converted


def _image(part: Json) -> str:
    if part["type"] == "image_url" and (image := inline_image(part)):
        return image[1]
    raise ValueError(f"Ollama takes text and base64 images only, and this {part['type']} part is neither")


class _OllamaReader(Reader):
    framing = JsonLines

    def _read_whole(self, document: Json) -> str:
        if not document.get("done", True):
            self.ended = False
        self._read_event(document)
        return string(document["message"].get("content"))

    def _read_event(self, event: Json) -> str:
        if event.get("done"):
            self.ended = True
            self.finish_reason = string(event.get("done_reason")) or None
            self.usage = Usage(
                input_tokens=count(event, "prompt_eval_count"),
                output_tokens=count(event, "eval_count"),
                cached_tokens=count(event, "prompt_eval_cached_count"),
                cache_write_tokens=0,
            )
        return string((event.get("message") or {}).get("content"))
