"""Token counting beside the exact peers.

pip install tiktoken fastokens gigatoken toktok-rs rs-bpe
python -m benches.counting --data DIR
"""

import argparse
import base64
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cyrrus._kernels import BpeCounter
from cyrrus._kernels import counter as twin
from cyrrus.tokens.exact import read_data
from cyrrus.tokens.reference import PATTERNS

from . import corpus
from .harness import duration, print_table, race

ENCODING = "o200k_base"
#: Each program leaves a function `count`, or `encode` where the library cannot only count.
#: RANKS is the path of the rank file.
SETUPS = {
    "cyrrus": "import cyrrus; count = cyrrus.get_token_counter().count",
    "fastokens": "import fastokens; "
    f"encode = fastokens.Tokenizer.from_tiktoken(RANKS, encoding={ENCODING!r}).encode_ordinary",
    "gigatoken": "import gigatoken; encode = gigatoken.Tokenizer.from_tiktoken(RANKS).backend.encode",
    "toktok-rs": f"import toktok; count = toktok._encoding({ENCODING!r}).count",
    "rs-bpe": f"from rs_bpe.bpe import openai; count = openai.{ENCODING}().count",
    "tiktoken": "import os, tiktoken, tiktoken.load; os.environ['TIKTOKEN_CACHE_DIR'] = ''; "
    f"encode = tiktoken.Encoding({ENCODING!r}, pat_str={PATTERNS[ENCODING]!r}, special_tokens={{}}, "
    "mergeable_ranks=tiktoken.load.load_tiktoken_bpe(RANKS)).encode_ordinary",
}
#: Least and most bytes of a text, texts in a round, and rounds.
SIZES = {"60-100 bytes": (60, 100, 500, 9), "2 KB": (2000, 2000, 30, 9), "1 MB": (10**6, 10**6, 1, 3)}
FIRST_COUNT = """
import time
started = time.perf_counter()
{setup}
(globals().get("count") or encode)("Hello, world!")
seconds = time.perf_counter() - started
with open("/proc/self/status") as status:
    print(seconds, next(line.split()[1] for line in status if line.startswith("VmHWM")))
"""

Counts = Callable[[list[str]], list[int]]


def write_rank_file(folder: str) -> str:
    path = Path(folder, f"{ENCODING}.tiktoken")
    ranks = twin.read_ranks(read_data(ENCODING))
    path.write_bytes(b"".join(b"%s %d\n" % (base64.b64encode(token), rank) for token, rank in ranks.items()))
    return str(path)


def load(setup: str, rank_file: str) -> Counts:
    names = {"RANKS": rank_file}
    exec(setup, names)
    if count := names.get("count"):
        return lambda texts: list(map(count, texts))
    return lambda texts: list(map(len, map(names["encode"], texts)))


def time_counts(counters: dict[str, Counts], rounds: list[list[str]]) -> dict[str, float]:
    """Seconds a text. Counting a text beforehand would warm the caches, so the timed counts are compared."""
    # A str keeps its UTF-8 form once asked for it, so each counter gets copies of its own.
    inputs = [{name: [text.encode().decode() for text in texts] for name in counters} for texts in rounds]
    results: dict[str, list[list[int]]] = {name: [] for name in counters}
    times = race(
        {name: lambda copies, n=name: results[n].append(counters[n](copies[n])) for name in counters},
        inputs,
        len(inputs),
    )
    if wrong := [name for name in counters if results[name] != results["tiktoken"]]:
        sys.exit(f"{', '.join(wrong)} disagreed with tiktoken")
    return {name: seconds / len(rounds[0]) for name, seconds in times.items()}


def compare_counts(corpora: dict[str, corpus.Corpus], rank_file: str) -> None:
    counters = {name: load(setup, rank_file) for name, setup in SETUPS.items()}
    peers = list(counters)[1:]
    pure = twin.BpeCounter(ENCODING, read_data(ENCODING))
    counters["Python twin"] = lambda texts: list(map(pure.count, texts))
    length = random.Random(0).randint
    rows = []
    for kind, source in corpora.items():
        for size, (least, most, batch, repeats) in SIZES.items():
            rounds = [[source.take(length(least, most)) for _ in range(batch)] for _ in range(repeats)]
            rounds = [texts for texts in rounds if len(texts[-1].encode()) > 0.9 * least]
            if not rounds:
                print(f"Too little text for {kind}, {size}: see --{kind.lower()}.\n")
                continue
            times = time_counts(counters, rounds)
            lead = min(times[name] for name in peers) / times["cyrrus"]
            rows.append([f"{kind}, {size}", *map(duration, times.values()), f"{lead:.1f}x"])
    print_table([f"Count, {ENCODING}", *counters, "Against the fastest peer"], rows)


def compare_first_counts(rank_file: str) -> None:
    samples: dict[str, list[list[float]]] = {name: [] for name in SETUPS}
    for _ in range(5):
        for name, setup in SETUPS.items():
            program = FIRST_COUNT.format(setup=f"RANKS = {rank_file!r}; {setup}")
            output = subprocess.check_output([sys.executable, "-c", program])
            samples[name].append([float(figure) for figure in output.split()])
    medians = {name: map(statistics.median, zip(*runs, strict=True)) for name, runs in samples.items()}
    print_table(
        ["Import and first count", "Time", "Peak memory of the process"],
        [[name, duration(seconds), f"{kb / 1024:.0f} MB"] for name, (seconds, kb) in medians.items()],
    )


def compare_threads() -> None:
    """The texts are long enough to outweigh waking a thread. A new counter each time sees them once."""
    source = corpus.Corpus(corpus.code())
    texts = [source.take(4 * 10**6).encode("ascii", "ignore").decode() for _ in range(2)]
    rounds = [[BpeCounter(ENCODING, read_data(ENCODING)).count for _ in range(2)] for _ in range(9)]
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(2) as two:
        times = race(
            {
                "1": lambda counts: list(one.map(counts[0], texts)),
                "2": lambda counts: list(two.map(counts[1], texts)),
            },
            rounds,
        )
    print_table(
        ["Threads", "2 x 4 MB of ASCII code", "Against one"],
        [[threads, duration(seconds), f"{times['1'] / seconds:.2f}x"] for threads, seconds in times.items()],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, help="the data sets, whose chat turns are the prose")
    for kind in ("prose", "code", "cjk"):
        parser.add_argument(f"--{kind}", type=Path, metavar="DIR", help="UTF-8 files to count instead")
    options = parser.parse_args()
    sources = {
        "Prose": (options.prose, corpus.prose(options.data) if options.data else ()),
        "Code": (options.code, corpus.code()),
        "CJK": (options.cjk, corpus.cjk()),
    }
    corpora = {
        kind: corpus.Corpus(corpus.paragraphs(folder) if folder else default)
        for kind, (folder, default) in sources.items()
    }
    with tempfile.TemporaryDirectory() as folder:
        rank_file = write_rank_file(folder)
        compare_counts(corpora, rank_file)
        if sys.platform == "linux":  # Peak memory comes from /proc.
            compare_first_counts(rank_file)
    compare_threads()


if __name__ == "__main__":
    main()
