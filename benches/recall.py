"""Long-term recall on LoCoMo, and its time in a long session: python -m benches.recall --data DIR

Conversations go in through `record_turn`, two messages a turn, and questions through `build_messages`.
Evidence is found if its whole text is in the request. Questions are those of categories 1 to 4.
"""

import argparse
import asyncio
import json
import re
import time
from datetime import datetime, timezone
from itertools import cycle, islice, zip_longest
from pathlib import Path
from statistics import mean, median, quantiles

from benches.harness import duration, print_table
from cyrrus import Projector
from cyrrus.text import quote

BUDGET = 1_000
LONG_SESSION = 100_000
#: How a message is written, and whether its turn is given its real date.
FORMS = {
    "`Speaker (date): text`": ("{speaker} ({date}): {text}", False),
    "Text, dated with `at=`": ("{text}", True),
    "Text alone": ("{text}", False),
}


def messages_of(sample):
    conversation = sample["conversation"]
    for name, session in conversation.items():
        if isinstance(session, list):
            yield from (message | {"date": conversation[f"{name}_date_time"]} for message in session)


def questions_of(sample):
    texts = {message["dia_id"]: message["text"] for message in messages_of(sample)}
    for item in sample["qa"]:
        ids = re.findall(r"D\d+:\d+", " ".join(item["evidence"]))
        if item["category"] <= 4 and (evidence := [texts[id_] for id_ in ids if id_ in texts]):
            yield item["question"], evidence


def projector(embedder):
    # A window of one turn and no facts, so that what is found is recall's doing.
    return Projector.minimal(
        None,
        recall_tokens=BUDGET,
        embedder=embedder,
        memory_db_path=":memory:",
        fact_extractor=False,
        history_window=1,
        history_verbatim_turns=1,
    )


async def record(bot, session, messages, template, dated):
    for first, second in zip_longest(messages[::2], messages[1::2]):
        at = datetime.strptime(first["date"], "%I:%M %p on %d %B, %Y").replace(tzinfo=timezone.utc)
        reply = template.format(**second) if second else ""
        await bot.record_turn(session, template.format(**first), reply, at=at if dated else None)


async def evidence_found(samples, embedder, form):
    found = []
    async with projector(embedder) as bot:
        for session, sample in enumerate(samples):
            await record(bot, session, list(messages_of(sample)), *form)
            for question, evidence in questions_of(sample):
                request = "\n".join(
                    message["content"] for message in await bot.build_messages(question, session)
                )
                found.append([quote(text)[1:-1] in request for text in evidence])
    return f"{mean(map(mean, found)):.1%}", f"{sum(map(sum, found)) / sum(map(len, found)):.1%}"


async def long_session(samples):
    """The conversations over and over, so every word is common and every search has many matches."""
    messages = [message for sample in samples for message in messages_of(sample)]
    questions = [question for sample in samples for question, _ in questions_of(sample)]
    async with projector(False) as bot:
        await record(bot, "long", list(islice(cycle(messages), 2 * LONG_SESSION)), "{text}", True)
        times = []
        for question in questions:
            started = time.perf_counter()
            await bot.build_messages(question, "long")
            times.append(time.perf_counter() - started)
    first, *rest = times
    return f"{LONG_SESSION:,}", *map(duration, (median(rest), quantiles(rest, n=100)[98], first))


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    samples = json.loads((parser.parse_args().data / "locomo" / "locomo_first5.json").read_bytes())
    rows = [
        (mode, name, *await evidence_found(samples, embedder, form))
        for mode, embedder in (("No model", False), ("Embeddings", "auto"))
        for name, form in FORMS.items()
    ]
    print_table(
        [f"Within {BUDGET:,} tokens", "Messages", "Evidence found, mean of questions", "Pooled"], rows
    )
    header = ["Turns, no model", "`build_messages`, median", "99th percentile", "First call"]
    print_table(header, [await long_session(samples)])


if __name__ == "__main__":
    asyncio.run(main())
