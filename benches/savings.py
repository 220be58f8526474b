"""Tokens saved, and turns that had the right slide, on SGD and STAR: python -m benches.savings --data DIR

A slide is one task's own description, with no triggers. Its examples are the messages that open the task
in other dialogues. A third of the dialogues give examples, a third chose the tuned settings, and the last
third is measured.
"""

import argparse
import asyncio
import json
import random
from collections import defaultdict
from pathlib import Path

from cyrrus.cli.billing import CacheTerms
from cyrrus.cli.logs import LoggedTurn
from cyrrus.cli.simulation import simulate
from cyrrus.search.encoder import resolve_encoder

from .harness import print_table

LAMP = "You are a helpful assistant. Use the description of the task at hand, and ask for what is missing."
EXAMPLES = 20
TERMS = CacheTerms()
#: Topics last longer than the default two turns, and STAR's slides are twice the size of SGD's.
TUNED = {
    "sgd": {"max_active_turns": 5},
    "star": {"max_active_turns": 10, "max_context_tokens": 1600},
}


def read_dialogues(folder):
    with (folder / "dialogues.jsonl").open(encoding="utf-8") as lines:
        for line in lines:
            dialogue = json.loads(line)
            yield dialogue, list(zip(dialogue["turns"][::2], dialogue["turns"][1::2], strict=False))


def sgd(folder):
    """A turn needs the service of its intent. Of two, it needs the one that the user is moving to."""
    contents = {}
    for service in json.loads((folder / "schema.json").read_bytes()):
        lines = [f"{service['service_name']}: {service['description']}"]
        for intent in service["intents"]:
            needs = ", ".join(intent["required_slots"]) or "nothing"
            lines.append(f"{intent['name']}: {intent['description']}. Needs {needs}.")
        lines += [f"{slot['name']}: {slot['description']}" for slot in service["slots"]]
        contents[service["service_name"]] = "\n".join(lines)
    dialogues = []
    for number, (_, pairs) in enumerate(read_dialogues(folder)):
        turns, previous = [], ()
        for user, reply in pairs:
            active = tuple(service for service, intent in user["intents"] if intent != "NONE")
            needed = tuple(service for service in active if service not in previous) or active
            turns.append(LoggedTurn(user["text"], reply["text"], needed, conversation=number))
            previous = needed or previous
        dialogues.append(turns)
    return contents, dialogues


def star(folder):
    """With one task, every turn but an exchange of greetings needs it. With several, a turn is labelled
    only if its reply belongs to just one of them."""
    tasks = json.loads((folder / "tasks.json").read_bytes())
    contents = {
        name: "\n".join(
            [f"Task: {task['task']}", *(f"{act}: {text}" for act, text in task["replies"].items())]
        )
        for name, task in tasks.items()
    }
    dialogues = []
    for number, (dialogue, pairs) in enumerate(read_dialogues(folder)):
        turns = []
        for user, reply in pairs:
            owners, action = dialogue["tasks"], reply.get("action")
            if len(owners) > 1:
                owners = [name for name in owners if action in tasks[name]["replies"]]
            needed = tuple(owners) if len(owners) == 1 and action != "hello" else ()
            turns.append(LoggedTurn(user["text"], reply["text"], needed, conversation=number))
        dialogues.append(turns)
    return contents, dialogues


def make_slides(contents, dialogues):
    openings = defaultdict(list)
    for turns in dialogues:
        first = {task: turn.user for turn in reversed(turns) for task in turn.expected}
        # STAR's labels can start late when a dialogue has several tasks, so a bare "yes" may come first.
        for task, text in first.items():
            if len(text.split()) >= 4:
                openings[task].append(text)
    slides = {
        task: {"content": text, "examples": openings[task][:EXAMPLES]} for task, text in contents.items()
    }
    return {"core_lamp": {"content": LAMP}, **slides}


def split(dialogues):
    """The dialogues for examples, for tuning and for measuring."""
    shuffled = random.Random(0).sample(dialogues, len(dialogues))
    return shuffled[0::3], shuffled[1::3], shuffled[2::3]


async def measure(slides, turns, **settings):
    encoder = resolve_encoder(settings["embedder"])
    if settings["embedder"] and not (encoder and await encoder.ready()):
        raise SystemExit("the embedding model could not be loaded")
    tallies = await simulate(slides, turns, TERMS, **settings)
    static, routed = tallies["static", "system"], tallies["routed", "system"]
    cheapest = {
        kind: min(tally.bill.cost for name, tally in tallies.items() if name[0] == kind)
        for kind in ("static", "routed")
    }
    shares = (
        1 - len(routed.misses) / sum(bool(turn.expected) for turn in turns),
        1 - routed.system_tokens / static.system_tokens,
        1 - routed.bill.tokens / static.bill.tokens,
        1 - cheapest["routed"] / cheapest["static"],
    )
    return [f"{share:.1%}" for share in shares]


def rows(data, count):
    for name, load in (("sgd", sgd), ("star", star)):
        contents, dialogues = load(data / name)
        for_examples, _, measured = split(dialogues)
        slides = make_slides(contents, for_examples)
        turns = [turn for dialogue in measured[:count] for turn in dialogue]
        label = f"{name.upper()}: {len(contents)} slides, {len(turns):,} turns"
        tuned = ", ".join(f"`{keyword}={value}`" for keyword, value in TUNED[name].items())
        for routing, embedder in (("no model", False), ("embeddings", "auto")):
            for title, settings in (("default", {}), (f"tuned: {tuned}", TUNED[name])):
                yield [
                    label,
                    routing,
                    title,
                    *asyncio.run(measure(slides, turns, embedder=embedder, **settings)),
                ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds sgd/ and star/")
    parser.add_argument("--dialogues", type=int, default=150, help="how many of each set to measure")
    arguments = parser.parse_args()
    header = [
        "Data",
        "Routing",
        "Settings",
        "Right slide",
        "System prompt saved",
        "Request saved",
        "Bill saved",
    ]
    print_table(header, rows(arguments.data, arguments.dialogues))
    print("Savings are against a static prompt with the same history. The bill compares the cheaper layout")
    print(f"of each, with {TERMS.discount:.0%} off cached prefixes of {TERMS.minimum:,} tokens or more.")


if __name__ == "__main__":
    main()
