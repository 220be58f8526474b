"""How much of each request llama-server reads from its prompt cache, for a static prompt and both layouts.

    scripts/servers start && eval "$(scripts/servers env)"
    python -m benches.prompt_cache

The counts are the server's own, so nothing else may use it meanwhile. The replies are scripted, so that every
layout sees the same conversation. A turn reuses the previous prefix when it starts with all of the previous
request but its last message.
"""

import argparse
import asyncio
import os
from itertools import pairwise

from cyrrus import Projector
from cyrrus.providers import openai_compatible

from .harness import print_table

LAMP = (
    "You are the assistant of Fernwood, a web shop for outdoor gear. Answer in plain, friendly sentences, "
    "three at most. Follow the shop's policies, never invent one, and offer a human colleague when unsure."
)
POLICIES = {
    "shipping": "Shipping takes two to four working days and is free from 60 euros, or else costs 4.90.",
    "return": "A return is free for 30 days if the item is unused. Send the label from the order page.",
    "refund": "A refund goes to the original means of payment within five days of the parcel's arrival.",
    "warranty": "The warranty covers faults in material and seams for three years, but not wear or burns.",
    "size": "Our sizes run small. Between two sizes advise the larger, and for boots half a size more.",
    "invoice": "An invoice comes by mail with the parcel notice. Companies can add a tax number at checkout.",
    "voucher": "One voucher applies to each order. Vouchers last a year and exclude reduced items.",
    "repair": "Our workshop can repair zips, poles and soles. It quotes first, and needs about two weeks.",
    "rental": "Rental of tents and stoves costs a tenth of their price a week, with a 50 euro deposit.",
    "password": "Never ask for a password. A reset link comes from the sign-in page and lasts an hour.",
    "customs": "Outside the EU the buyer pays customs and import tax. We declare the true value, always.",
    "stock": "Items out of stock can be reserved. We write when they arrive and hold them for three days.",
    "washing": "Advise washing shells at 30 degrees without softener, and drying down with tennis balls.",
    "address": "An address can be changed until the parcel is packed, and later only through the carrier.",
    "cancel": "Customers can cancel an order on its page until it is packed. After that it is a return.",
    "points": "Members earn one of our points for each euro. A hundred points are worth three euros.",
}
#: A customer stays on a topic for a turn or two.
OPENINGS = (
    "I have a question about {}.",
    "Now, what is your policy on {}?",
    "And how does {} work?",
)
FOLLOW_UP = "I see. Does that also hold for a tent?"
#: What a cached token costs, against a fresh one.
READ_PRICES = (0.5, 0.1)


def conversation(turns):
    script = []
    while len(script) < turns:
        for number, (topic, policy) in enumerate(POLICIES.items()):
            script.append((OPENINGS[number % len(OPENINGS)].format(topic), f"Gladly. {policy}"))
            if number % 2:
                script.append((FOLLOW_UP, "Yes, it holds for tents too."))
    return script[:turns]


async def static_prompt(model, questions):
    """Every policy and the whole history: the best case for a cache."""
    messages = [{"role": "system", "content": "\n\n".join([LAMP, *POLICIES.values()])}]
    for question in questions:
        messages = [*messages, {"role": "user", "content": question}]
        messages = [*messages, {"role": "assistant", "content": await model(messages)}]


def routed(layout):
    async def converse(model, questions):
        slides = {topic: {"content": policy, "triggers": [topic]} for topic, policy in POLICIES.items()}
        slides["core_lamp"] = {"content": LAMP}
        async with Projector(slides, model, layout=layout, memory_db_path=":memory:", embedder=False) as bot:
            for question in questions:
                await bot.process(question, "customer")

    return converse


async def measure(provider, converse, script):
    requests, usages = [], []

    async def model(messages):
        usages.append((await provider(messages)).usage)
        requests.append(messages)
        return script[len(requests) - 1][1]

    await provider([{"role": "system", "content": "Start cold."}, {"role": "user", "content": "ok"}])
    await converse(model, [question for question, _ in script])
    sent = sum(usage["input_tokens"] for usage in usages) / len(script)
    cached = sum(usage["cached_tokens"] for usage in usages) / len(script)
    reused = [after[: len(before) - 1] == before[:-1] for before, after in pairwise(requests)]
    return [
        f"{sent:.0f}",
        f"{cached:.0f} ({cached / sent:.0%})",
        f"{sum(reused)} of {len(reused)} ({sum(reused) / len(reused):.0%})",
        *(f"{sent - cached + cached * price:.0f}" for price in READ_PRICES),
    ]


async def main(url, turns):
    provider = openai_compatible(f"{url}/v1", "smol", "test-key", max_tokens=1)
    layouts = {"Static prompt": static_prompt} | {
        f'`layout="{name}"`': routed(name) for name in ("system", "cached")
    }
    rows = [
        [name, *await measure(provider, converse, conversation(turns))] for name, converse in layouts.items()
    ]
    header = [f"{turns} turns", "Tokens a request", "Of those, cached", "Turns that reuse the prefix"]
    print_table([*header, *(f"Cost with reads at {price}" for price in READ_PRICES)], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--turns", type=int, default=20)
    turns = parser.parse_args().turns
    if "CYRRUS_TEST_LLAMA" not in os.environ:
        parser.error("CYRRUS_TEST_LLAMA is not set: start the servers with scripts/servers")
    asyncio.run(main(os.environ["CYRRUS_TEST_LLAMA"], turns))
