"""Many sessions and two workers: nothing lost, duplicated or leaked, in level memory. Needs POSIX."""

import argparse
import asyncio
import multiprocessing
import os
import resource
import tempfile
import time
import uuid
from concurrent.futures import ProcessPoolExecutor
from urllib.parse import urlsplit

import asyncpg
import psutil

from cyrrus import MemoryVault, PostgresBackend, Projector, SQLiteBackend

from .harness import print_table
from .workload import word

SLIDES = {
    "core_lamp": {"content": "You are the support bot of a bank."},
    "refunds": {"content": "Refunds take five days.", "triggers": ["refund"]},
}
OPEN_FILES = 256


def require(condition: bool, fault: str) -> None:
    if not condition:
        raise RuntimeError(fault)


def name_of(user: int) -> str:
    return word(user).title()


async def echo_system(messages: list[dict]) -> str:
    await asyncio.sleep(0)
    return messages[0]["content"].rpartition("user_name: ")[2][:20]


def open_bot(address: str, **keywords: int) -> Projector:
    backend = PostgresBackend(address) if "://" in address else SQLiteBackend(address)
    return Projector(SLIDES, echo_system, memory=MemoryVault(backend=backend), embedder=False, **keywords)


async def say(bot: Projector, user: int, text: str) -> str:
    reply = await bot.process(text, user)
    require(bot.last_trace["error"] is None, str(bot.last_trace["error"]))
    return reply


async def audit(bot: Projector, users: int, turns: int) -> None:
    sessions = await bot.memory.list_sessions()
    require([session["turns"] for session in sessions] == [turns] * users, "a turn was lost or duplicated")
    for user in range(users):
        facts = [fact["value"] for fact in await bot.export_facts(user, include_superseded=True)]
        require(facts == [name_of(user)], "a fact was lost, duplicated or leaked")


async def crowd(address: str, users: int = 10_000) -> float:
    async def converse(user: int) -> None:
        for text in (f"my name is {name_of(user)}", "I want a refund", f"my name is {name_of(user)}"):
            await say(bot, user, text)
        require((await say(bot, user, "what is my name?")).startswith(f'"{name_of(user)}"'), "a wrong name")

    async with open_bot(address) as bot:
        started = time.perf_counter()
        await asyncio.gather(*map(converse, range(users)))
        rate = 4 * users / (time.perf_counter() - started)
        await audit(bot, users, 4)
    return rate


async def growth(
    address: str, marks: tuple[int, ...] = (30_000, 100_000, 300_000, 1_000_000)
) -> list[list[str]]:
    rows = []
    async with open_bot(address) as bot:
        for start in range(0, marks[-1], 1000):
            users = range(start, start + 1000)
            await asyncio.gather(*(say(bot, user, f"my name is {name_of(user)}") for user in users))
            if users.stop in marks:
                rows.append([f"{users.stop:,}", f"{psutil.Process().memory_info().rss / 2**20:.0f} MB"])
    return rows


async def shared_work(address: str, start_at: float, users: int, turns: int) -> float:
    async def converse(user: int) -> None:
        for turn in range(turns):
            await say(bot, user, f"my name is {name_of(user)}" if turn % 5 == 0 else f"about refund {turn}")

    async with open_bot(address, history_window=2 * turns) as bot:
        await asyncio.sleep(start_at - time.time())
        await asyncio.gather(*map(converse, range(users)))
        return time.time() - start_at


async def audit_shared(address: str, users: int, turns: int) -> None:
    async with open_bot(address) as bot:
        await audit(bot, users, turns)


async def administer(server: str, sql: str) -> None:
    connection = await asyncpg.connect(server)
    await connection.execute(sql)
    await connection.close()


def run_limited(function, *args):
    resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))
    return asyncio.run(function(*args))


def in_processes(count: int, function, *args) -> list:
    with ProcessPoolExecutor(count, multiprocessing.get_context("spawn")) as pool:
        return [job.result() for job in [pool.submit(run_limited, function, *args) for _ in range(count)]]


def two_workers(address: str, users: int = 500, turns: int = 10) -> float:
    """Both answer the same sessions at the same time, which is the hardest case."""
    seconds = max(in_processes(2, shared_work, address, time.time() + 3, users, turns))
    asyncio.run(audit_shared(address, users, 2 * turns))
    return 2 * users * turns / seconds


def on_postgres(server: str, measure) -> float:
    name = f"load_{uuid.uuid4().hex}"
    asyncio.run(administer(server, f"CREATE DATABASE {name}"))
    try:
        return measure(urlsplit(server)._replace(path=f"/{name}").geturl())
    finally:
        asyncio.run(administer(server, f"DROP DATABASE {name} WITH (FORCE)"))


def on_sqlite(measure):
    with tempfile.TemporaryDirectory() as folder:
        return measure(os.path.join(folder, "vault.db"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--postgres", default=os.environ.get("CYRRUS_TEST_POSTGRES"), help="may create databases"
    )
    server = parser.parse_args().postgres or parser.error("give --postgres, or start scripts/servers")
    cases = {
        "One worker, 10,000 sessions at once": lambda address: in_processes(1, crowd, address)[0],
        "Two workers, both on the same 500 sessions": two_workers,
    }
    print_table(
        ["Turns/s, with nothing lost, duplicated or leaked", "SQLite", "PostgreSQL"],
        (
            [case, f"{on_sqlite(measure):,.0f}", f"{on_postgres(server, measure):,.0f}"]
            for case, measure in cases.items()
        ),
    )
    print_table(
        ["Sessions served", "Resident memory"], on_sqlite(lambda address: in_processes(1, growth, address)[0])
    )


if __name__ == "__main__":
    main()
