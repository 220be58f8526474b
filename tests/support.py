"""Stand-ins and helpers that several test modules share."""

import asyncio
import os
import subprocess
import sys
import textwrap

import pytest

from cyrrus import get_token_counter

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork, file modes or resource limits")

count = get_token_counter().count
count_messages = get_token_counter().count_messages

LAMP = "You are the support bot of a small shop."
SLIDES = {
    "core_lamp": {"content": LAMP},
    "refunds": {"content": "Refunds take five days.", "triggers": ["refund"]},
    "shipping": {"content": "Parcels ship from Leeds.", "triggers": ["shipping"]},
}


class Model:
    """Records its requests. While `gate` is clear, it holds its answer back."""

    def __init__(self, reply="ok"):
        self.reply = reply
        self.requests = []
        self.gate = None

    async def __call__(self, messages):
        self.requests.append(messages)
        if self.gate:
            await self.gate.wait()
        if isinstance(self.reply, Exception):
            raise self.reply
        return self.reply

    def hold(self):
        self.gate = asyncio.Event()
        return self.gate

    @property
    def last(self):
        return self.requests[-1]

    @property
    def system(self):
        return self.last[0]["content"]


def text_of(messages):
    return "\n".join(message["content"] for message in messages)


def user_texts(messages):
    return [message["content"] for message in messages if message["role"] == "user"]


def assert_well_formed(messages):
    roles = [message["role"] for message in messages]
    assert roles == ["system", *["user", "assistant"] * (len(roles) // 2 - 1), "user"]
    assert all(type(message) is dict and set(message) == {"role", "content"} for message in messages)
    assert all(message["content"].strip() for message in messages)


async def facts_of(bot, session_id):
    return {(fact["key"], fact["value"]) for fact in await bot.export_facts(session_id)}


async def until(condition, seconds=20):
    async def poll():
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.002)

    await asyncio.wait_for(poll(), seconds)


def start_python(program, *args, **options):
    command = [sys.executable, "-W", "error", "-c", textwrap.dedent(program), *map(str, args)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def finish(process):
    """The output of a program that must end well and say nothing on stderr."""
    try:
        output, errors = process.communicate(timeout=100)
    finally:
        process.kill()
    assert (process.returncode, errors) == (0, ""), errors
    return output


def run_python(program, *args, **options):
    return finish(start_python(program, *args, **options))
