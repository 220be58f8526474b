"""Times whole turns on whichever `cyrrus` this interpreter has. One job a line, one answer a line."""

import asyncio
import json
import logging
import sys
import tempfile
import time
from pathlib import Path

from cyrrus import Projector

from . import workload


async def measure(
    texts: list[str], slides: int, sessions: int, turns: int, seed: int, keywords: dict
) -> dict:
    config = workload.slides(slides, texts)
    said = workload.messages(sessions * turns, slides, texts, seed)
    systems: dict[str, str] = {}

    async def model(messages: list[dict]) -> str:
        systems[messages[-1]["content"]] = messages[0]["content"]
        return "Certainly, I can help with that."

    with tempfile.TemporaryDirectory() as folder:
        bot = Projector(config, llm_call=model, memory_db_path=str(Path(folder, "vault.db")), **keywords)
        await bot.process("my name is Warm", session_id="warm-up")
        await asyncio.sleep(0.1)

        async def converse(session: int) -> None:
            for message in said[session * turns : (session + 1) * turns]:
                await bot.process(message, session_id=f"user-{session}")

        started = time.perf_counter()
        await asyncio.gather(*map(converse, range(sessions)))
        seconds = time.perf_counter() - started
        # Work that is still in the background is not timed, which favours a library that leaves some.
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)
        if hasattr(bot, "aclose"):
            await bot.aclose()
    contents = {
        trigger: slide["content"] for slide in config.values() for trigger in slide.get("triggers", ())
    }
    right = sum(contents[message.rsplit(" ", 1)[1]] in systems.get(message, "") for message in said)
    return {"rate": len(said) / seconds, "right": right / len(said)}


def main() -> None:
    logging.disable()
    texts = workload.requests(Path(sys.argv[1]))
    for line in sys.stdin:
        print(json.dumps(asyncio.run(measure(texts, **json.loads(line)))), flush=True)


if __name__ == "__main__":
    main()
