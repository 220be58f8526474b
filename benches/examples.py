"""Routing by examples, against scikit-learn and semantic-router: python -m benches.examples --data DIR

Needs `pip install scikit-learn semantic-router` beside the embeddings extra.
"""

import argparse
import asyncio
import json
import random
from collections import defaultdict
from pathlib import Path
from statistics import mean

from benches.harness import duration, print_table, race
from cyrrus import IntentRouter
from cyrrus.search import onnx
from cyrrus.search.models import DEFAULT_MODEL

MODES = {"no model": False, "embeddings": "auto"}
FOLLOW_UPS = [
    *("yes", "no", "thanks", "ok", "yes please", "no thanks", "sure", "sounds good", "go on", "why?"),
    *("Yes, that sounds good.", "Thank you, that is all I need", "at 7 pm", "for two, tomorrow"),
]

run = asyncio.new_event_loop().run_until_complete


def read_lines(path):
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def split(labelled, count):
    """The first `count` texts of each label as its examples, and the rest as queries."""
    examples, queries = defaultdict(list), []
    for text, label in labelled:
        if len(examples[label]) < count:
            examples[label].append(text)
        else:
            queries.append((text, label))
    return dict(examples), queries


def make_router(examples, embedder):
    slides = {label: {"content": "...", "examples": texts} for label, texts in examples.items()}
    return IntentRouter({"core_lamp": {"content": "Be helpful."}, **slides}, embedder=embedder)


def routed(router, text):
    return [slide.id for slide in run(router.route(text))[0] if slide.id != "core_lamp"]


def quality(router, queries, strays):
    """Top 1, right slide routed, silent on out-of-scope, and slides a turn."""
    sent = [routed(router, text) for text, _ in queries]
    return (
        mean(label in dict(run(router.rank(text, 1))) for text, label in queries),
        mean(label in ids for ids, (_, label) in zip(sent, queries, strict=True)),
        mean(not routed(router, text) for text in strays),
        mean(map(len, sent)),
    )


def cells(top, right, silent, slides):
    return f"{top:.1%}", f"{right:.1%}", f"{silent:.1%}", f"{slides:.2f}"


def scikit_learn(examples):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline, make_union

    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    texts, labels = zip(*((text, label) for label in examples for text in examples[label]), strict=True)
    model = make_pipeline(make_union(words, letters), LogisticRegression(C=20)).fit(texts, labels)
    model[-1].coef_ = model[-1].coef_.copy(order="F")  # or each prediction would copy it
    return lambda text: model.predict([text])[0]


def semantic_router(examples):
    from semantic_router import IndexedRouter, Route
    from semantic_router.encoders import FastEmbedEncoder

    # The same files as ours, registered with fastembed under a name that the peer can ask for.
    name = onnx.from_folder(onnx.download(DEFAULT_MODEL)).model_name

    class Encoder(FastEmbedEncoder):
        def _initialize_client(self):
            from fastembed import TextEmbedding

            return TextEmbedding(name, threads=1, specific_model_path=str(onnx.download(DEFAULT_MODEL)))

    routes = [Route(name=label, utterances=texts) for label, texts in examples.items()]
    router = IndexedRouter(Encoder(name=name), routes)
    return lambda text: run(router.acall(text)).name


def against_peers(clinc, part):
    examples, _ = split(clinc["train"], 10)
    queries, strays = clinc[part], [text for text, _ in clinc[f"oos_{part}"]]
    texts = random.Random(0).sample([text for text, _ in queries], len(queries))
    rows = []
    for (mode, embedder), (name, make_peer) in zip(
        MODES.items(),
        [("scikit-learn TF-IDF", scikit_learn), ("semantic-router", semantic_router)],
        strict=True,
    ):
        router, peer = make_router(examples, embedder), make_peer(examples)
        routed(router, "load the model and embed the examples")
        # Timed first, while every query is new to both.
        answers = {}
        times = race(
            {
                "ours": lambda text, router=router: routed(router, text),
                "peer": lambda text, peer=peer, answers=answers: answers.update({text: peer(text)}),
            },
            texts,
        )
        peer_top = mean(answers[text] == label for text, label in queries)
        ratio = f"{times['ours'] / times['peer']:.2f}"
        rows.append(
            (f"cyrrus, {mode}", *cells(*quality(router, queries, strays)), duration(times["ours"]), ratio)
        )
        rows.append((name, f"{peer_top:.1%}", "", "", "", duration(times["peer"]), "1"))
    header = [
        "Top 1",
        "Right slide routed",
        "Silent on out-of-scope",
        "Slides a turn",
        "Time a query",
        "Ratio",
    ]
    print_table([f"CLINC150 {part}, 10 examples an intent", *header], rows)


def other_sets(data, clinc, part):
    """Lists of (examples, queries, out-of-scope texts).

    These sets are not held out: the thresholds were fitted on SGD and STAR openings and on xSID's validation
    split, and results on xSID's test split were seen during design.
    """
    strays = [text for text, _ in clinc[f"oos_{part}"]][:200]
    for slides, count in ((2, 2), (5, 5), (20, 5)):
        examples, _ = split(clinc["train"], count)
        draws = [random.Random(seed).sample(sorted(examples), slides) for seed in range(40 // slides)]
        yield (
            f"CLINC150, {slides} slides of {count} examples",
            [
                (
                    {label: examples[label] for label in draw},
                    [q for q in clinc[part] if q[1] in draw],
                    strays[:50],
                )
                for draw in draws
            ],
        )
    xsid = read_lines(data / "xsid" / "xsid.jsonl")
    xsid_part = "valid" if part == "val" else part
    for language in ("en", "de", "zh"):
        rows = [
            (row["text"], row["intent"])
            for row in xsid
            if (row["lang"], row["split"]) == (language, xsid_part)
        ]
        # Intents that are left out give out-of-scope messages in the same language.
        unknown = ("RateBook", "BookRestaurant")
        known = [row for row in rows if row[1] not in unknown]
        yield f"xSID {language}", [(*split(known, 10), [text for text, intent in rows if intent in unknown])]
    openings = [dialogue["turns"][0] for dialogue in read_lines(data / "sgd" / "dialogues.jsonl")]
    sgd = [(turn["text"], turn["intents"][0][0]) for turn in openings if len(turn["intents"]) == 1]
    star = [
        (request, dialogue["tasks"][0])
        for dialogue in read_lines(data / "star" / "dialogues.jsonl")
        if not dialogue["multitask"] and (request := first_request(dialogue))
    ]
    for name, labelled in (("SGD openings", sgd), ("STAR openings", star)):
        examples, queries = split(random.Random(0).sample(labelled, len(labelled)), 10)
        yield name, [(examples, queries[:500], strays)]


def first_request(dialogue):
    """The first message of the user's that is longer than a greeting."""
    texts = (turn["text"] for turn in dialogue["turns"] if turn["role"] == "user")
    return next((text for text in texts if len(text.split()) > 4), None)


def elsewhere(data, clinc, part):
    rows = []
    for name, trials in other_sets(data, clinc, part):
        for mode, embedder in MODES.items():
            routers = [make_router(examples, embedder) for examples, _, _ in trials]
            results = [quality(router, *trial[1:]) for router, trial in zip(routers, trials, strict=True)]
            quiet = mean(not routed(router, text) for router in routers for text in FOLLOW_UPS)
            rows.append((name, mode, *cells(*map(mean, zip(*results, strict=True))), f"{quiet:.0%}"))
    header = [
        "Top 1",
        "Right slide routed",
        "Silent on out-of-scope",
        "Slides a turn",
        "Silent on follow-ups",
    ]
    print_table(["Set", "Mode", *header], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=["val", "test"], default="test", help="tune on val only")
    arguments = parser.parse_args()
    clinc = json.loads((arguments.data / "clinc150" / "data_full.json").read_bytes())
    against_peers(clinc, arguments.split)
    elsewhere(arguments.data, clinc, arguments.split)


if __name__ == "__main__":
    main()
