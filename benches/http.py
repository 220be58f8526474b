"""Client CPU a request at 500 concurrent calls: cyrrus against the OpenAI SDK.

    python -m benches.http

The server is a mock in another process, so the figures hold the client's work alone.
"""

import asyncio
import gc
import json
import multiprocessing
import socket
import statistics
import time

import openai
from aiohttp import web

from cyrrus import providers

from .harness import duration, print_table

CONCURRENT = 500
ROUNDS = 5
MODEL = "gpt-6-luna"
FILLER = "and here are some more words to make a reply of twenty pieces in all, as a model would"
#: Keeps a whole round in flight at once.
LATENCY = 0.2


async def complete(request):
    """Repeats the question, so that each client can be checked to have got its own reply."""
    body = await request.json()
    text = f"{body['messages'][-1]['content']} {FILLER}"
    head = {"id": "chatcmpl-1", "created": 1, "model": MODEL}
    usage = {"prompt_tokens": 400, "completion_tokens": 20, "total_tokens": 420}
    await asyncio.sleep(LATENCY)
    if not body.get("stream"):
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        return web.json_response({**head, "object": "chat.completion", "choices": [choice], "usage": usage})
    head["object"] = "chat.completion.chunk"
    choices = [{"index": 0, "delta": {"content": f"{word} "}, "finish_reason": None} for word in text.split()]
    choices.append({"index": 0, "delta": {}, "finish_reason": "stop"})
    events = [{**head, "choices": [choice]} for choice in choices] + [{**head, "choices": [], "usage": usage}]
    response = web.StreamResponse(headers={"content-type": "text/event-stream"})
    await response.prepare(request)
    for data in [*map(json.dumps, events), "[DONE]"]:
        await response.write(f"data: {data}\n\n".encode())
        await asyncio.sleep(0)
    return response


def serve(listener):
    application = web.Application()
    application.router.add_post("/v1/chat/completions", complete)
    web.run_app(application, sock=listener, backlog=2 * CONCURRENT, print=None)


def conversation(question):
    history = [("user", "Where is my order? " * 4), ("assistant", "It left the warehouse today. " * 6)] * 3
    turns = [("system", "You are the assistant of a small shop. " * 20), *history, ("user", question)]
    return [{"role": role, "content": content} for role, content in turns]


async def cpu_per_request(call, label):
    questions = [f"{label}-{number}" for number in range(CONCURRENT)]
    requests = list(map(conversation, questions))
    gc.collect()
    started = time.process_time()
    replies = await asyncio.gather(*map(call, requests))
    seconds = time.process_time() - started
    if [reply.strip() for reply in replies] != [f"{question} {FILLER}" for question in questions]:
        raise SystemExit(f"{call.__name__} got wrong replies")
    return seconds / CONCURRENT


async def compare(base_url):
    ours = providers.openai(MODEL, "key", base_url)
    sdk = openai.AsyncOpenAI(api_key="key", base_url=base_url)
    sdk_on_aiohttp = openai.AsyncOpenAI(
        api_key="key", base_url=base_url, http_client=openai.DefaultAioHttpClient()
    )

    async def our_stream(messages):
        return "".join([chunk.text async for chunk in ours.astream(messages)])

    def calls_of(client):
        async def plain(messages):
            completion = await client.chat.completions.create(model=MODEL, messages=messages)
            return completion.choices[0].message.content

        async def stream(messages):
            chunks = await client.chat.completions.create(
                model=MODEL, messages=messages, stream=True, stream_options={"include_usage": True}
            )
            return "".join([chunk.choices[0].delta.content or "" async for chunk in chunks if chunk.choices])

        return plain, stream

    rows = []
    kinds = zip((ours.__call__, our_stream), calls_of(sdk), calls_of(sdk_on_aiohttp), strict=True)
    for kind, calls in zip(("Plain", "Streamed, 20 pieces"), kinds, strict=True):
        samples = {call: [] for call in calls}
        for index in range(1 + ROUNDS):
            first = index % len(calls)
            for call in calls[first:] + calls[:first]:
                samples[call].append(await cpu_per_request(call, index))
        own, *peers = (statistics.median(times[1:]) for times in samples.values())  # the first round warms up
        rows.append([kind, duration(own), *(f"{duration(peer)} ({peer / own:.1f}x)" for peer in peers)])
    await asyncio.gather(ours.aclose(), sdk.close(), sdk_on_aiohttp.close())
    header = [f"CPU a request, {CONCURRENT} at once", "cyrrus", f"OpenAI SDK {openai.__version__}"]
    print_table([*header, "The SDK with its aiohttp extra"], rows)


def main():
    with socket.create_server(("127.0.0.1", 0), backlog=2 * CONCURRENT) as listener:
        server = multiprocessing.Process(target=serve, args=[listener], daemon=True)
        server.start()
        try:
            asyncio.run(compare(f"http://127.0.0.1:{listener.getsockname()[1]}/v1"))
        finally:
            server.kill()
            server.join()


if __name__ == "__main__":
    main()
