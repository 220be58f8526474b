"""A scripted model server on loopback, as strict about requests as the hosted services are."""

import json
import socket
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789"
HELLO = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "hello"}]
FORMATS = ("openai", "anthropic", "ollama")
#: What every complete reply below reports.
USAGE = {"input_tokens": 10, "output_tokens": 2, "cached_tokens": 4, "cache_write_tokens": 0}

#: In a script: drop the connection here.
DROP = object()


@dataclass
class Response:
    """`steps` are bytes to send, seconds or an Event to wait for, or DROP. No status means no headers."""

    steps: list
    status: int | None = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    port: int


def document(body, status=200, **headers):
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Response([content], status, {"content-type": "application/json", **headers})


def whole(wire, text, reason=None):
    if wire == "ollama":
        counts = {"prompt_eval_count": 10, "prompt_eval_cached_count": 4, "eval_count": 2}
        return {"message": {"content": text}, "done": True, "done_reason": reason or "stop", **counts}
    if wire == "anthropic":
        usage = {"input_tokens": 6, "cache_read_input_tokens": 4, "output_tokens": 2}
        content = [{"type": "text", "text": text}] if text else []
        return {"content": content, "stop_reason": reason or "end_turn", "usage": usage}
    usage = {"prompt_tokens": 10, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 4}}
    return {"choices": [{"message": {"content": text}, "finish_reason": reason or "stop"}], "usage": usage}


def deltas(wire, *pieces):
    if wire == "ollama":
        return [{"message": {"content": piece}, "done": False} for piece in pieces]
    if wire == "anthropic":
        return [{"type": "content_block_delta", "delta": {"type": "text_delta", "text": p}} for p in pieces]
    return [{"choices": [{"index": 0, "delta": {"content": piece}}]} for piece in pieces]


def ending(wire, reason=None):
    last = whole(wire, "", reason)
    if wire == "ollama":
        return [last]
    if wire == "anthropic":
        delta = {
            "type": "message_delta",
            "delta": {"stop_reason": last["stop_reason"]},
            "usage": last["usage"],
        }
        return [delta, {"type": "message_stop"}]
    finish = {"choices": [{"delta": {}, "finish_reason": reason or "stop"}]}
    return [finish, {"choices": [], "usage": last["usage"]}, "[DONE]"]


def frame(wire, event, newline="\n"):
    data = event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)
    if wire == "ollama":
        return (data + newline).encode()
    name = f"event: {event['type']}{newline}" if isinstance(event, dict) and "type" in event else ""
    return f"{name}data: {data}{newline}{newline}".encode()


def stream(wire, *events):
    steps = [frame(wire, event) if isinstance(event, dict | str) else event for event in events]
    kind = "application/x-ndjson" if wire == "ollama" else "text/event-stream"
    return Response(steps, headers={"content-type": kind})


async def streamed(provider, messages=HELLO):
    """The joined text and the last chunk."""
    chunks = [chunk async for chunk in provider.astream(messages)]
    assert all(chunk.text and chunk.finish_reason is None for chunk in chunks[:-1])
    return "".join(chunk.text for chunk in chunks), chunks[-1]


def objection(wire, request):
    """Why the hosted service would refuse this request."""
    body = request.body
    if not body.get("model") or not body.get("messages") or None in body.values():
        return "model and messages are required, and null is not a setting"
    if "stream_options" in body and (not body.get("stream") or "/openai/" in request.path):
        return "stream_options is not allowed here"
    if wire == "ollama" and not all(isinstance(message["content"], str) for message in body["messages"]):
        return "content must be a string"
    if wire != "anthropic":
        return None
    roles = [message["role"] for message in body["messages"]]
    contents = [message["content"] for message in body["messages"]] + [body.get("system", "none")]
    blocks = [block for each in contents for block in (each if isinstance(each, list) else [{"text": each}])]
    version = request.headers.get("anthropic-version")
    rules = {
        "max_tokens and anthropic-version are required": "max_tokens" in body and version,
        "turns must alternate": roles == ["user", "assistant"] * (len(roles) // 2) + ["user"],
        "text must not be blank": all(contents) and all(block.get("text", "x").strip() for block in blocks),
        "at most four cache marks": sum("cache_control" in block for block in blocks) <= 4,
        "temperature was removed": "temperature" not in body or version == "2023-06-01",
    }
    return next((rule for rule, kept in rules.items() if not kept), None)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])).decode())
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, body, self.client_address[1])
        self.server.requests.append(request)
        self.play(self.server.response_to(request))

    def play(self, response):
        if response.status:
            self.send_response(response.status)
            for name, value in {"transfer-encoding": "chunked", **response.headers}.items():
                self.send_header(name, value)
            self.end_headers()
        for step in response.steps:
            if step is DROP:
                self.close_connection = True
                return
            if isinstance(step, bytes):
                self.wfile.write(b"%x\r\n%s\r\n" % (len(step), step) if step and response.status else step)
            elif isinstance(step, threading.Event):
                step.wait(30)
            else:
                time.sleep(step)
        self.wfile.write(b"0\r\n\r\n")

    def handle(self):
        self.server.connections.add(self)
        with suppress(ConnectionError):  # clients hang up on purpose
            super().handle()
        self.server.connections.discard(self)

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    """Plays its script, and then answers "hi" in the format that the path asks for."""

    request_queue_size = socket.SOMAXCONN

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = deque()
        self.requests = []
        self.connections = set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.002], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def will(self, *responses):
        self.script.extend(responses)

    def response_to(self, request):
        wire = {"chat": "ollama", "messages": "anthropic"}.get(request.path.rpartition("/")[2], "openai")
        if reason := objection(wire, request):
            return document({"error": {"message": reason}}, 400)
        if self.script:
            return self.script.popleft()
        if request.body.get("stream", wire == "ollama"):
            return stream(wire, *deltas(wire, "h", "i"), *ending(wire))
        return document(whole(wire, "hi"))
