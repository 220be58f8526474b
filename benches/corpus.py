"""Real text for the counting benchmark. Each text is handed out once."""

import gettext
import json
import random
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path


class Corpus:
    """Distinct passages in a seeded order, cut to size on demand."""

    def __init__(self, passages: Iterable[str]) -> None:
        self._passages = sorted(set(passages))
        random.Random(0).shuffle(self._passages)
        self._rest = b""

    def take(self, size: int) -> str:
        """The next `size` bytes or so, or less if the corpus runs out."""
        parts, length = [self._rest], len(self._rest)
        while length < size and self._passages:
            parts.append(self._passages.pop().encode() + b"\n")
            length += len(parts[-1])
        text = b"".join(parts)
        self._rest = text[size:]
        return text[:size].decode(errors="ignore")


def _json_lines(path: Path) -> Iterator[dict]:
    return map(json.loads, path.read_bytes().splitlines())


def prose(data: Path) -> Iterator[str]:
    """Chat turns from STAR, SGD, LoCoMo and CLINC150."""
    for name in ("star", "sgd"):
        for dialogue in _json_lines(data / name / "dialogues.jsonl"):
            yield from (turn["text"] for turn in dialogue["turns"])
    for sample in json.loads((data / "locomo/locomo_first5.json").read_bytes()):
        for session in sample["conversation"].values():
            if isinstance(session, list):
                yield from (turn["text"] for turn in session)
    for split in json.loads((data / "clinc150/data_full.json").read_bytes()).values():
        yield from (text for text, _ in split)


def code() -> Iterator[str]:
    """The modules of Python's standard library, without its tests and generated tables."""
    root = Path(sysconfig.get_path("stdlib"))
    left_out = {"site-packages", "test", "tests", "idle_test", "encodings", "pydoc_data"}
    for path in root.rglob("*.py"):
        if left_out.isdisjoint(path.relative_to(root).parts):
            yield path.read_text(encoding="utf-8", errors="replace")


def cjk() -> Iterator[str]:
    """The Chinese, Japanese and Korean translations of the system's programs, where mostly not ASCII."""
    for language in ("zh_CN", "zh_TW", "ja", "ko"):
        for path in Path("/usr/share/locale", language).rglob("*.mo"):
            with path.open("rb") as file:
                messages = gettext.GNUTranslations(file)._catalog.values()
            yield from (text for text in messages if len(text.encode()) > 1.75 * len(text))


def paragraphs(folder: Path) -> Iterator[str]:
    """The paragraphs of a folder's UTF-8 files."""
    for path in folder.rglob("*"):
        if path.is_file():
            yield from path.read_text(encoding="utf-8").split("\n\n")
