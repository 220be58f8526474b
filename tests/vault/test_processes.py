import asyncio
import random
import re
import sqlite3
import time
from contextlib import closing

from tests.support import (
    finish,
    posix_only,
    run_python,
    start_python,
    user_texts,
)

WORKER = """
    import asyncio, os, sys
    from cyrrus import MemoryVault, PostgresBackend, Projector, SQLiteBackend

    async def llm(messages):
        return "ok"

    async def main(address, name, turns):
        backend = PostgresBackend(address) if "://" in address else SQLiteBackend(address)
        vault = MemoryVault(backend=backend)
        bot = Projector.minimal(llm, memory=vault, embedder=False, history_window=10**6)

        async def talk(user):
            for n in range(int(turns)):
                await bot.process(text := f"{name}-{user}-{n}", user)
                assert bot.last_trace["error"] is None, bot.last_trace["error"]
                os.write(1, f"{text}\\n".encode())

        await asyncio.gather(*map(talk, range(20)))

    asyncio.run(main(*sys.argv[1:]))
"""


async def stored_turns(make_worker):
    bot = make_worker(history_window=10**6, history_verbatim_turns=10**6)
    return [text for user in range(20) for text in user_texts(await bot.build_messages("x", user))[:-1]]


async def test_processes_that_start_together_lose_nothing(database, make_worker):
    workers = [start_python(WORKER, database, name, 10) for name in "abcd"]
    while any(worker.poll() is None for worker in workers):
        await stored_turns(make_worker)
        await asyncio.sleep(0.2)
    answered = [text for worker in workers for text in finish(worker).split()]
    assert len(answered) == 800
    assert sorted(await stored_turns(make_worker)) == sorted(answered)


async def test_a_kill_under_load_loses_no_answered_turn(database, make_worker):
    answered, dice = [], random.Random(3)
    for name in "abcd":
        with start_python(WORKER, database, name, 10_000) as worker:
            first = worker.stdout.readline()
            time.sleep(dice.uniform(0, 0.1))  # noqa: ASYNC251
            worker.kill()
            answered += re.findall(r"(.+)\n", first + worker.stdout.read())
    stored = await stored_turns(make_worker)
    assert len(answered) >= 4
    assert set(answered) <= set(stored)
    assert len(stored) == len(set(stored))
    if "://" not in database:
        with closing(sqlite3.connect(database)) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


FORKER = """
    import asyncio, os, sys, warnings
    from cyrrus import MemoryVault, PostgresBackend, Projector, SQLiteBackend

    def llm(messages):
        return "+".join(message["content"] for message in messages if message["role"] == "user")

    warnings.filterwarnings("ignore", ".*fork.*", DeprecationWarning)
    backend = (PostgresBackend if "://" in sys.argv[1] else SQLiteBackend)(sys.argv[1])
    bot = Projector.minimal(llm, memory=MemoryVault(backend=backend), embedder=False)
    bot.ask("before", "u")
    if os.fork() == 0:
        bot.ask("child", "u")
        print(asyncio.run(bot.process("again", "u")), flush=True)
        os._exit(0)
    os.wait()
    print(bot.ask("parent", "u"))
"""


@posix_only
def test_a_projector_made_before_a_fork_works_on_both_sides(database):
    assert run_python(FORKER, database).split() == ["before+child+again", "before+child+again+parent"]


@posix_only
def test_a_fork_copies_a_vault_in_memory():
    assert run_python(FORKER, ":memory:").split() == ["before+child+again", "before+parent"]


@posix_only
def test_threads_that_fork_while_others_erase_hand_down_no_open_file():
    output = run_python("""
        import asyncio, os, sys, warnings
        from concurrent.futures import ThreadPoolExecutor
        from cyrrus import Projector

        def has_file_open():
            inode = os.stat("slides_memory.db").st_ino
            return any(os.path.exists(fd) and os.stat(fd).st_ino == inode for fd in descriptors)

        def fork(_):
            if (child := os.fork()) == 0:
                os._exit(has_file_open())
            return os.waitpid(child, 0)[1]

        async def main():
            with ThreadPoolExecutor(3) as threads:
                forking = asyncio.ensure_future(asyncio.to_thread(lambda: set(threads.map(fork, range(150)))))
                while not forking.done():
                    await bot.process("my name is Ada", "u")
                    assert await bot.forget_session("u") == 1
            print(forking.result())

        warnings.filterwarnings("ignore", ".*fork.*", DeprecationWarning)
        descriptors = [f"/dev/fd/{n}" for n in range(64)]
        bot = Projector.minimal(lambda messages: "ok", embedder=False)
        bot.ask("hi", "other")
        sys.setswitchinterval(1e-5)
        asyncio.run(main())
    """)
    assert output.split() == ["{0}"]


@posix_only
def test_thousands_of_sessions_need_few_files():
    output = run_python("""
        import asyncio, resource
        from cyrrus import Projector

        async def llm(messages):
            return "ok"

        async def main():
            resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
            async with Projector.minimal(llm, embedder=False, max_sessions=100) as bot:
                await asyncio.gather(*(bot.process("my name is Ada", n) for n in range(2000)))
                print(len(bot.memory.profiles._alive) < 700)
                print(sum(row["facts"] + row["turns"] for row in await bot.memory.list_sessions()))

        asyncio.run(main())
    """)
    assert output.split() == ["True", "4000"]
