"""`IntentRouter.match` beside ahocorasick-rs, and the time to build each.

    python -m benches.matching --data DIR

Messages are user turns of SGD and STAR, and xSID's sentences in nine other
languages. Triggers are words and phrases of other text: CLINC150, LoCoMo, and xSID's validation split.

The peer lower-cases, matches with overlaps and filters by word edge. "Same job" is cyrrus with exact
triggers and no negation, whose results are checked against the peer's. "Defaults" also inflects
every trigger and looks for refusals, which the peer does not. Ratios are to the faster of the
peer's default automaton and its DFA.
"""

import argparse
import json
import random
import re
import time
from pathlib import Path

from ahocorasick_rs import AhoCorasick, Implementation

from cyrrus import IntentRouter

from .harness import duration, print_table, race

SIZES = (10, 1_000, 100_000)
TRIGGERS_A_SLIDE = 10
ACCENTED = ("da", "de", "it", "lt", "sr")
OTHER_SCRIPTS = ("zh", "ja", "ar", "kk")


def read_lines(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def pastes(lines):
    """The lines, joined into texts of about 2 KB."""
    texts, text = [], ""
    for line in lines:
        text += line + " "
        if len(text.encode()) >= 2000:
            texts.append(text)
            text = ""
    return texts


def load_messages(data):
    dialogues = read_lines(data / "sgd/dialogues.jsonl") + read_lines(data / "star/dialogues.jsonl")
    turns = [
        " ".join(turn["text"].split())
        for dialogue in dialogues
        for turn in dialogue["turns"]
        if turn["role"] == "user"
    ]
    plain = [text for text in dict.fromkeys(turns) if text.isascii()]
    curly = [text.replace("'", "’") for text in plain]
    xsid = [row for row in read_lines(data / "xsid/xsid.jsonl") if row["split"] == "test"]
    accented, other = (
        list(dict.fromkeys(" ".join(row["text"].split()) for row in xsid if row["lang"] in languages))
        for languages in (ACCENTED, OTHER_SCRIPTS)
    )
    return {
        "short, ASCII": [text for text in plain if 60 <= len(text) <= 100][:6000],
        "short, curly quotes": [text for text in curly if 60 <= len(text) <= 100 and not text.isascii()],
        "short, other scripts": [text for text in other if 40 <= len(text.encode()) <= 100],
        "2 KB, ASCII": pastes(plain)[:450],
        "2 KB, curly quotes": pastes(curly)[-450:],
        "2 KB, accented Latin": pastes(accented),
        "2 KB, other scripts": pastes(other),
    }


def load_triggers(data):
    """Shuffled: single words and phrases by turns, until the words run out."""
    clinc = json.loads((data / "clinc150/data_full.json").read_bytes())
    sentences = [text for rows in clinc.values() for text, _ in rows]
    for sample in json.loads((data / "locomo/locomo_first5.json").read_bytes()):
        sessions = [turns for turns in sample["conversation"].values() if isinstance(turns, list)]
        sentences += [turn["text"] for turns in sessions for turn in turns]
    sentences += [
        row["text"]
        for row in read_lines(data / "xsid/xsid.jsonl")
        if row["lang"] == "kk" and row["split"] == "valid"
    ]
    words, phrases = set(), set()
    for sentence in sentences:
        row = re.findall(r"[a-z']+|[а-яәғқңөұүһі]+", sentence.lower())
        words.update(word for word in row if len(word) > 3)
        phrases.update(" ".join(row[i : i + n]) for n in (2, 3) for i in range(len(row) - n + 1))
    # The peer cannot take one apostrophe for another.
    words, phrases = ({text for text in texts if "'" not in text} for texts in (words, phrases))
    shuffle = random.Random(0).sample
    words, phrases = shuffle(sorted(words), len(words)), shuffle(sorted(phrases), len(phrases))
    return [text for pair in zip(words, phrases, strict=False) for text in pair] + phrases[len(words) :]


def peer(triggers, implementation):
    search = AhoCorasick(triggers, implementation=implementation).find_matches_as_indexes
    slides = [f"s{index // TRIGGERS_A_SLIDE}" for index in range(len(triggers))]

    def match(text):
        text = text.lower()
        return {
            slides[index]
            for index, start, end in search(text, overlapping=True)
            if not (start and text[start - 1].isalnum()) and not text[end : end + 1].isalnum()
        }

    return match


def ours(triggers, defaults):
    config = {
        f"s{start // TRIGGERS_A_SLIDE}": {
            "content": "A slide.",
            "triggers": triggers[start : start + TRIGGERS_A_SLIDE],
            "match": "inflected" if defaults else "exact",
        }
        for start in range(0, len(triggers), TRIGGERS_A_SLIDE)
    }
    return IntentRouter(config, negation_aware=defaults, embedder=False).match


def fresh(texts):
    """Copies, because CPython keeps a string's UTF-8 form for whoever asks second."""
    return iter([text.encode().decode() for text in texts])


def timed(contenders, texts):
    def feed(match):
        copies = fresh(texts)
        return lambda _: match(next(copies))

    calls = {name: feed(match) for name, match in contenders.items()}
    times = race({**calls, "loop": feed(len)}, texts)
    return {name: times[name] - times["loop"] for name in contenders}


def check(ours, peer, texts, english):
    """Beyond English the peer misses some: it folds no widths, and sees no edges in unspaced scripts."""
    for text in texts:
        text = re.sub("n['’]t", "nt", text.lower())  # or the peer finds "can" in "can't"
        found, expected = set(ours(text)), peer(text)
        if not (found == expected if english else found >= expected):
            raise SystemExit(f"the two disagree on {found ^ expected} in {text!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    messages, pool = load_messages(data), load_triggers(data)
    ours(pool[:1], defaults=True)  # loads the token counter, which is not part of a build
    rows, builds = [], []
    for size in SIZES:
        contenders, seconds = {}, []
        for name, build, option in (
            ("peer", peer, None),
            ("peer DFA", peer, Implementation.DFA),
            ("same job", ours, False),
            ("defaults", ours, True),
        ):
            started = time.perf_counter()
            contenders[name] = build(pool[:size], option)
            seconds.append(time.perf_counter() - started)
        builds.append([f"{size:,}", *map(duration, seconds)])
        for kind, texts in messages.items():
            texts = random.Random(0).sample(texts, len(texts))  # so that the warm-up has every language
            warm_up, texts = texts[: len(texts) // 3], texts[len(texts) // 3 :]
            for match in contenders.values():
                list(map(match, fresh(warm_up)))  # negation's rules are compiled on first use
            # Each of ours gets texts of its own, or the first would warm the processor for the second.
            cells = []
            for name, half in (("same job", texts[::2]), ("defaults", texts[1::2])):
                times = timed({each: contenders[each] for each in ("peer", "peer DFA", name)}, half)
                best = min(times["peer"], times["peer DFA"])
                cells += [duration(best), f"{duration(times[name])} ({best / times[name]:.1f}x)"]
            # Afterwards, so that no timed text has been seen before. A disagreement prints no table.
            is_english = "ASCII" in kind or "quotes" in kind
            check(contenders["same job"], contenders["peer"], texts, english=is_english)
            rows.append([f"{size:,}", kind, *cells])
    print_table(["Triggers", "Message", "Peer", "cyrrus, same job", "Peer", "cyrrus, defaults"], rows)
    print_table(
        ["Triggers to build", "ahocorasick-rs", "Its DFA", "cyrrus, same job", "cyrrus, defaults"], builds
    )


if __name__ == "__main__":
    main()
