"""`cyrrus memory`: list, export and forget."""

import asyncio
import sqlite3
from argparse import Namespace
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any

from ..memory.vault import MemoryVault
from .terminal import CommandError, counted, print_json, print_table, rich_console, say

# `facts` is the table of the original cyrrus, whose files a vault takes over.
_OUR_TABLES = "SELECT name FROM sqlite_master WHERE name IN ('cyrrus_facts', 'facts')"


def run(arguments: Namespace) -> None:
    _require_vault(arguments.db)
    asyncio.run(_run(arguments))


def _require_vault(path: Path) -> None:
    """Opening a vault would create the file, or add tables to another program's database."""
    if not path.is_file():
        raise CommandError(f"there is no database at {path}: name one with --db")
    try:
        with closing(sqlite3.connect(path)) as database:
            ours = database.execute(_OUR_TABLES).fetchall()
    except sqlite3.Error as error:
        raise CommandError(f"cannot read {path}: {error}") from None
    if not ours:
        raise CommandError(f"{path} holds no cyrrus memory")


async def _run(arguments: Namespace) -> None:
    vault = MemoryVault(str(arguments.db), embedder=False)
    try:
        sessions = await vault.list_sessions()
        if arguments.session is not None:
            sessions = [session for session in sessions if session["session_id"] == arguments.session]
            if not sessions:
                raise CommandError(f"{arguments.db} has no session {arguments.session!r}")
        await {"list": _list, "export": _export, "forget": _forget}[arguments.action](
            vault, sessions, arguments
        )
    finally:
        await vault.aclose()


async def _list(vault: MemoryVault, sessions: list[dict[str, Any]], arguments: Namespace) -> None:
    if arguments.session is None:
        listed, header = sessions, ["Session", ">Facts", ">Turns"]
        rows = [[session["session_id"], session["facts"], session["turns"]] for session in sessions]
    else:
        listed = await vault.export_facts(arguments.session, arguments.superseded)
        header = ["Key", "Value", "Since", "Until"]
        rows = [
            [fact["key"], fact["value"], _time(fact["created"]), _time(fact["invalid_at"])] for fact in listed
        ]
    if arguments.json:
        print_json(listed)
    elif rows:
        print_table(rich_console(), header, rows)
    else:
        say("No sessions." if arguments.session is None else "No facts.")


async def _export(vault: MemoryVault, sessions: list[dict[str, Any]], arguments: Namespace) -> None:
    ids = (session["session_id"] for session in sessions)
    print_json({session_id: await vault.export_facts(session_id, arguments.superseded) for session_id in ids})


async def _forget(vault: MemoryVault, sessions: list[dict[str, Any]], arguments: Namespace) -> None:
    [session], key = sessions, arguments.key
    if key is None:
        await vault.delete_session(arguments.session)
        erased, what = session, f"{counted(session['facts'], 'fact')} and {counted(session['turns'], 'turn')}"
    elif await vault.forget_fact(arguments.session, key):
        erased, what = {"session_id": arguments.session, "key": key}, key
    else:
        raise CommandError(f"session {arguments.session!r} has no fact {key!r}")
    if arguments.json:
        print_json({"forgot": erased})
    else:
        say(f"Forgot {what} of session {arguments.session!r}.")


def _time(stamp: str | None) -> str | None:
    return stamp and f"{datetime.fromisoformat(stamp).astimezone():%Y-%m-%d %H:%M}"
