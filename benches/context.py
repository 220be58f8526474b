"""Fitting a conversation to a budget, beside langchain-core's trim_messages counting with tiktoken."""

import argparse
import json
import random
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path

from langchain_core.messages import AIMessage, HumanMessage, trim_messages

from cyrrus import ContextManagerSync, Message, TiktokenCounter, get_token_counter

from .harness import duration, print_table, race

BUDGET = 3072


Turns = list[tuple[str, str]]


def dialogue_turns(data: Path, seed: int) -> Iterator[tuple[str, str]]:
    """Dialogues from SGD and STAR, end to end. No turn is used twice until they run out."""
    dialogues = [
        json.loads(line)["turns"]
        for name in ("sgd", "star")
        for line in (data / name / "dialogues.jsonl").read_text(encoding="utf-8").splitlines()
    ]
    random.Random(seed).shuffle(dialogues)
    return cycle(
        (turn["role"], turn["text"]) for turns in dialogues for turn in turns if turn["text"].strip()
    )


def chat(turns: Iterator[tuple[str, str]], length: int) -> Turns:
    return list(islice(turns, length))


def numbered(turns: Iterator[tuple[str, str]], length: int) -> Turns:
    return [(role, f"Message {n}: {text}") for n, (role, text) in enumerate(chat(turns, length))]


def filler(turns: Iterator[tuple[str, str]], length: int) -> Turns:
    """One sentence over and over, so that every message is like the last."""
    text = next(text for _, text in turns if 50 < len(text) < 70)
    return [(("user", "assistant")[n % 2], f"Message {n}: {text}") for n in range(length)]


def long(turns: Iterator[tuple[str, str]], length: int) -> Turns:
    """Messages of about 100 to 500 tokens."""
    return [
        (("user", "assistant")[n % 2], " ".join(text for _, text in chat(turns, 8 + n * 7 % 33)))
        for n in range(length)
    ]


def as_dict(role: str, text: str) -> dict[str, str]:
    return {"role": role, "content": text}


#: A name, the conversation, the form of its messages, their number, and how many conversations are timed.
CASES = [
    ("Chat", chat, Message, 100, 90),
    ("Chat", chat, Message, 1000, 45),
    ("Chat", chat, Message, 10_000, 5),
    ("Chat", chat, Message, 100_000, 3),
    ("Chat, as dicts", chat, as_dict, 1000, 45),
    ("Chat, numbered", numbered, Message, 1000, 45),
    ("One sentence, numbered", filler, Message, 1000, 45),
    ("100 to 500 tokens each", long, Message, 1000, 9),
]


def compare(conversations: list[Turns], form: Callable[[str, str], object]) -> list[str]:
    tiktoken, manager = TiktokenCounter().count, ContextManagerSync(BUDGET)

    def count_theirs(messages: list) -> int:
        return 3 + sum(4 + tiktoken(message.content) for message in messages)

    contenders = {
        "cyrrus": lambda both: manager.build_context(both[0]),
        "no summary": lambda both: manager.build_context(both[0], summarize_older=False),
        "langchain": lambda both: trim_messages(
            both[1], max_tokens=BUDGET, token_counter=count_theirs, strategy="last", start_on="human"
        ),
    }
    check, *inputs = [
        (
            [form(role, text) for role, text in turns],
            [(HumanMessage if role == "user" else AIMessage)(text) for role, text in turns],
        )
        for turns in conversations
    ]
    ours, theirs = contenders["cyrrus"](check).messages, contenders["langchain"](check)
    if max(get_token_counter().count_messages(ours), count_theirs(theirs)) > BUDGET:
        raise SystemExit("a result is over the budget")
    if ours[-1]["content"] != theirs[-1].content:
        raise SystemExit("the results end on different messages")
    times = race(contenders, inputs)
    return [*map(duration, times.values()), f"{times['langchain'] / times['cyrrus']:.2f}x"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    rows = []
    for seed, (name, make, form, length, count) in enumerate(CASES):
        turns = dialogue_turns(data, seed)
        rows.append([name, f"{length:,}", *compare([make(turns, length) for _ in range(count + 1)], form)])
    print_table(["Input", "Messages", "`build_context`", "With no summary", "`trim_messages`", "Ratio"], rows)


if __name__ == "__main__":
    main()
