"""Fitting a conversation to a budget, beside langchain-core's trim_messages with an exact tiktoken counter."""

import argparse
import json
import random
from pathlib import Path

from cyrrus import ContextManagerSync, Message, TiktokenCounter, get_token_counter
from langchain_core.messages import AIMessage, HumanMessage, trim_messages

from .harness import duration, print_table, race

BUDGET = 3072


def conversations(data: Path, length: int, count: int) -> list[list[tuple[str, str]]]:
    """Dialogues from SGD and STAR, end to end. No turn is used twice until they run out."""
    dialogues = [
        json.loads(line)["turns"]
        for name in ("sgd", "star")
        for line in (data / name / "dialogues.jsonl").read_text(encoding="utf-8").splitlines()
    ]
    random.Random(length).shuffle(dialogues)
    turns = [
        (turn["role"], turn["text"]) for dialogue in dialogues for turn in dialogue if turn["text"].strip()
    ]
    return [[turns[at % len(turns)] for at in range(n * length, (n + 1) * length)] for n in range(count)]


def compare(data: Path, length: int, count: int) -> list[str]:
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
            [Message(role, text) for role, text in turns],
            [(HumanMessage if role == "user" else AIMessage)(text) for role, text in turns],
        )
        for turns in conversations(data, length, count + 1)
    ]
    ours, theirs = contenders["cyrrus"](check).messages, contenders["langchain"](check)
    if max(get_token_counter().count_messages(ours), count_theirs(theirs)) > BUDGET:
        raise SystemExit("a result is over the budget")
    if ours[-1]["content"] != theirs[-1].content:
        raise SystemExit("the results end on different messages")
    times = race(contenders, inputs)
    return [f"{length:,}", *map(duration, times.values()), f"{times['langchain'] / times['cyrrus']:.2f}x"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    rows = [
        compare(data, length, count) for length, count in ((100, 90), (1000, 45), (10_000, 5), (100_000, 3))
    ]
    print_table(["Messages", "`build_context`", "With no summary", "`trim_messages`", "Ratio"], rows)


if __name__ == "__main__":
    main()
