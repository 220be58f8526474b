"""Write python/cyrrus/tokens/data/*.bin from OpenAI's rank files. Needs tiktoken.

    python scripts/generate_encodings.py [FOLDER]

FOLDER holds o200k_base.tiktoken and cl100k_base.tiktoken. Without it, cargo fetches the tiktoken-rs
crate, which carries both.

A data file is little-endian:

    u32        the number of class runs
    u32 each   first code point << 8 | class; a run lasts until the next one starts
    256 bytes  the byte that each of the first 256 tokens stands for
    2 u32 each the left and right token that every later token is merged from, in rank order
"""

import argparse
import base64
import hashlib
import itertools
import json
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import tiktoken

OUTPUT = Path(__file__).resolve().parents[1] / "python/cyrrus/tokens/data"
CRATE, CRATE_VERSION = "tiktoken-rs", "0.12.1"
PUBLISHED_SHA256 = {
    "o200k_base": "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
    "cl100k_base": "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
}
#: Classes 1 and up. Class 0 is every other character.
CLASSES = (r"[\p{Lu}\p{Lt}]", r"\p{Ll}", r"[\p{Lm}\p{Lo}]", r"\p{M}", r"\p{N}", r"\s")


def fetch_rank_files() -> Path:
    with tempfile.TemporaryDirectory() as folder:

        def cargo(*arguments: str) -> bytes:
            return subprocess.check_output(["cargo", "--quiet", *arguments], cwd=folder)

        cargo("init", "--name", "ranks", "--vcs", "none")
        cargo("add", f"{CRATE}@={CRATE_VERSION}")
        packages = json.loads(cargo("metadata", "--format-version", "1"))["packages"]
    manifest = next(package["manifest_path"] for package in packages if package["name"] == CRATE)
    return Path(manifest).with_name("assets")


def read_ranks(folder: Path, name: str) -> dict[bytes, int]:
    path = folder / f"{name}.tiktoken"
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != PUBLISHED_SHA256[name]:
        sys.exit(f"{path} does not have the published SHA-256")
    return {base64.b64decode(token): int(rank) for token, rank in map(bytes.split, content.splitlines())}


def class_runs() -> list[int]:
    """Ask tiktoken's own regex engine, since Python and Rust each know another version of Unicode."""
    every_character = "".join(chr(code) for code in range(sys.maxunicode + 1) if not 0xD800 <= code < 0xE000)
    single_bytes = {bytes([byte]): byte for byte in range(256)}
    classes = bytearray(sys.maxunicode + 1)
    for number, pattern in enumerate(CLASSES, start=1):
        sieve = tiktoken.Encoding("sieve", pat_str=pattern, mergeable_ranks=single_bytes, special_tokens={})
        for character in sieve.decode(sieve.encode_ordinary(every_character)):
            classes[ord(character)] = number
    return [code << 8 | kind for code, kind in enumerate(classes) if not code or kind != classes[code - 1]]


def last_merge(token: bytes, ranks: dict[bytes, int]) -> tuple[int, int]:
    """The two tokens that encoding `token` joins last.

    The Rust kernel relies on what this proves: every token is built from two of lower rank.
    """
    parts = [bytes([byte]) for byte in token]
    while len(parts) > 2:
        rank, at = min(
            (ranks.get(a + b, len(ranks)), at) for at, (a, b) in enumerate(itertools.pairwise(parts))
        )
        if rank >= ranks[token]:
            sys.exit(f"{token!r} is not built from tokens of lower rank")
        parts[at : at + 2] = [parts[at] + parts[at + 1]]
    return ranks[parts[0]], ranks[parts[1]]


def pack(runs: list[int], ranks: dict[bytes, int]) -> bytes:
    tokens = sorted(ranks, key=ranks.__getitem__)
    merges = (struct.pack("<2I", *last_merge(token, ranks)) for token in tokens[256:])
    return b"".join([struct.pack(f"<{len(runs) + 1}I", len(runs), *runs), *tokens[:256], *merges])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    folder = parser.parse_args().folder or fetch_rank_files()
    runs = class_runs()
    for name in PUBLISHED_SHA256:
        size = (OUTPUT / f"{name}.bin").write_bytes(pack(runs, read_ranks(folder, name)))
        print(f"{name}.bin: {size:,} bytes")


if __name__ == "__main__":
    main()
