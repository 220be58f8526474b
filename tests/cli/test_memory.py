import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cyrrus import Projector


@pytest.fixture(autouse=True)
async def _database(_scratch_directory):
    async with Projector.minimal(lambda messages: "Noted.", embedder=False) as bot:
        await bot.process("My name is Sam and I live in Oslo.", "[b]sam")
        await bot.process("I live in Bergen.", "[b]sam")
        await bot.process("My name is Kim.", "kim")


def facts(cyrrus, *options):
    exported = cyrrus.json("memory", "export", *options)
    return {session: sorted(fact["value"] for fact in found) for session, found in exported.items()}


def test_list_and_export(cyrrus):
    assert cyrrus.json("memory", "list") == [
        {"session_id": "[b]sam", "facts": 2, "turns": 2},
        {"session_id": "kim", "facts": 1, "turns": 1},
    ]
    assert "[b]sam" in cyrrus("memory", "list")
    assert "Oslo" in cyrrus("memory", "list", "[b]sam", "--superseded")
    assert facts(cyrrus) == {"[b]sam": ["Bergen", "Sam"], "kim": ["Kim"]}
    assert facts(cyrrus, "[b]sam", "--superseded") == {"[b]sam": ["Bergen", "Oslo", "Sam"]}


def test_forget_erases_only_what_is_named(cyrrus):
    cyrrus("memory", "forget", "[b]sam", "user_location")
    assert facts(cyrrus, "--superseded") == {"[b]sam": ["Sam"], "kim": ["Kim"]}
    assert "1 fact and 2 turns" in cyrrus("memory", "forget", "[b]sam")
    assert facts(cyrrus, "--superseded") == {"kim": ["Kim"]}


def test_forgetting_nothing_is_a_failure(cyrrus):
    assert "no session 'nobody'" in cyrrus("memory", "forget", "nobody", code=1)
    assert "no fact 'user_job'" in cyrrus("memory", "forget", "kim", "user_job", code=1)


def test_another_programs_database_is_left_alone(cyrrus):
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE orders (id)")
    before = Path("other.db").read_bytes()
    assert "holds no cyrrus memory" in cyrrus("memory", "list", "--db", "other.db", code=1)
    assert Path("other.db").read_bytes() == before
