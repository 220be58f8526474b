"""How well and how fast facts are learned and found: python -m benches.facts [--data DIR]"""

import argparse
import asyncio
import json
import time
from importlib.util import find_spec
from pathlib import Path

from benches.harness import duration, print_table, race
from cyrrus.memory.extraction import RULES, FactExtractor
from cyrrus.memory.fact_index import FactIndex
from cyrrus.search.encoder import resolve_encoder
from cyrrus.search.query import Query
from cyrrus.search.terms import terms

CASES = Path(__file__).parents[1] / "tests" / "facts"
#: A value may say this many words more than its label: "red pickup truck" for "truck".
SLACK = 3

extractor = FactExtractor()


def learned(text):
    return [statement for statement in extractor.read(text) if statement.holds]


def agrees(value, label):
    value, label = set(terms(value)), set(terms(label))
    return label <= value and len(value - label) <= SLACK


def persona_scores(name):
    """The sentences with a fact, the share of them found, and the share of stored values that are right."""
    with_fact = found = stored = right = 0
    for line in (CASES / name).read_text(encoding="utf-8").splitlines():
        sentence, _, labels = line.partition("\t")
        labels = labels.split(";") if labels else []
        verdicts = [any(agrees(fact.value, label) for label in labels) for fact in learned(sentence)]
        with_fact += bool(labels)
        found += any(verdicts)
        stored += len(verdicts)
        right += sum(verdicts)
    return with_fact, found / with_fact, right / stored


def requests(data):
    """Customers' messages that the rules were not developed on."""
    clinc = json.loads((data / "clinc150" / "data_full.json").read_text(encoding="utf-8"))
    yield "CLINC150 test", [text for text, _ in clinc["test"] + clinc["oos_test"]]
    for name in ("sgd", "star"):
        with (data / name / "dialogues.jsonl").open(encoding="utf-8") as lines:
            turns = [turn for line in list(lines)[1::2] for turn in json.loads(line)["turns"]]
        yield f"{name.upper()}, every second dialogue", [t["text"] for t in turns if t["role"] == "user"]


def request_row(name, texts):
    keys = [{fact.key for fact in learned(text)} for text in texts]
    anything = sum(map(bool, keys)) / len(texts)
    not_name = sum(bool(found - {"user_name"}) for found in keys) / len(texts)
    seconds = race({"read": extractor.read}, texts)["read"]
    return name, len(texts), f"{anything:.2%}", f"{not_name:.2%}", duration(seconds)


async def recall_row(encoder):
    cases = json.loads((CASES / "recall.json").read_text(encoding="utf-8"))
    index = FactIndex()
    for key, value in cases["facts"].items():
        index.put((key, ""), value)
    if encoder:
        await index.embed(encoder.encode)

    async def keys(text):
        return [key for key, _ in await index.search(Query(text), 3, encoder)]

    row = ["With the default model" if encoder else "No model"]
    for group in (cases["by_words"], cases["by_meaning"]):
        row.append(f"{sum([key in await keys(text) for text, key in group.items()])} of {len(group)}")
    row.append(f"{sum([not await keys(text) for text in cases['unrelated']])} of {len(cases['unrelated'])}")
    return row


async def search_seconds(size):
    index = FactIndex()
    index.put(("user_location", ""), "Lisbon")
    for number in range(1, size):
        index.put((f"note_{number}", ""), f"parcel {number} is in locker {number % 50}")
    queries = [Query(f"where do I live, and where is parcel {number}") for number in range(500)]
    await index.search(Query("where is my parcel"), 3, None)  # stems the wording of the topics, once
    started = time.perf_counter()
    for query in queries:
        await index.search(query, 3, None)
    return (time.perf_counter() - started) / len(queries)


async def main(data):
    scores = {name: persona_scores(f"persona_{name}.tsv") for name in ("development", "later")}
    print_table(
        ["Persona sentences (model-labelled)", "With a fact", "Found", "Precision"],
        [(name, count, f"{found:.1%}", f"{right:.1%}") for name, (count, found, right) in scores.items()],
    )
    if data:
        print_table(
            ["Customers' messages", "Count", "Store a fact", "Other than a name", "Time a message"],
            [request_row(name, texts) for name, texts in requests(data)],
        )
    encoders = [None, resolve_encoder("auto")] if find_spec("fastembed") else [None]
    print_table(
        [
            "Recall (model-labelled, development)",
            "Asked for",
            "Related in meaning only",
            "Unrelated kept out",
        ],
        [await recall_row(encoder) for encoder in encoders],
    )
    cities = [f"I live in Newtown{number}" for number in range(2000)]
    orders = [f"I need help with my order {number}" for number in range(2000)]
    print_table(
        ["Step", "Time"],
        [
            ("Compile the rules", duration(race({"": FactExtractor}, [list(RULES)] * 5)[""])),
            ("Read a request", duration(race({"": extractor.read}, orders)[""])),
            ("Read a fact", duration(race({"": extractor.read}, cities)[""])),
            *[(f"Search {size:,} facts", duration(await search_seconds(size))) for size in (5, 5000)],
        ],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder that holds clinc150/, sgd/ and star/")
    asyncio.run(main(parser.parse_args().data))
