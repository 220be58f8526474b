"""Runs the benchmarks one after another, and rewrites the tables and the chart of docs/benchmarks.md."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

from matplotlib import pyplot, ticker

DOCS = Path(__file__).parents[1] / "docs"
PAGE = DOCS / "benchmarks.md"
SECTION = re.compile(r"(?<=<!-- )(?!end)(\w+) -->\n(.*?)(?=<!-- end -->)", re.DOTALL)
WITHOUT_DATA = ("http", "load", "prompt_cache")
CHARTED = {
    "turns": "Whole turn, against the original cyrrus",
    "counting": "Token count, against the fastest of five",
    "matching": "Trigger match, against ahocorasick-rs",
    "packing": "Exact packing, against OR-Tools",
    "context": "Fitting a conversation, against langchain-core",
}


def run(name: str, arguments: argparse.Namespace) -> str:
    command = [arguments.router if name == "examples" else sys.executable, "-m", f"benches.{name}"]
    if name not in WITHOUT_DATA:
        command += ["--data", arguments.data]
    if name == "turns":
        command += ["--original", arguments.original]
    print(f"Running {name}", file=sys.stderr)
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout.strip()


def ratios(tables: str) -> list[float]:
    """The last ratio in each row of the first table."""
    rows = tables.strip().split("\n\n")[0].splitlines()
    return [float(found[-1]) for row in rows if (found := re.findall(r"([\d.]+)x\b", row.replace(",", "")))]


def draw(sections: dict[str, str]) -> None:
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "cyrrus"})
    figure, axes = pyplot.subplots(figsize=(9, 3), layout="constrained")
    for row, name in enumerate(CHARTED):
        values = ratios(sections[name])
        axes.scatter(values, [row] * len(values), color="#1f6feb", alpha=0.55, linewidths=0)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.axvline(2, color="grey", linewidth=0.8, linestyle=":")
    axes.set(
        xscale="log",
        xlabel="Times as fast as the peer (a dot for each case)",
        ylim=(len(CHARTED) - 0.5, -0.5),
    )
    axes.set_yticks(range(len(CHARTED)), list(CHARTED.values()))
    axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2)))
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:g}x")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "benchmarks.svg", metadata={"Date": None, "Creator": None})


def main() -> None:
    sections = dict(SECTION.findall(PAGE.read_text(encoding="utf-8")))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--original", required=True, help="a Python that has the original cyrrus")
    parser.add_argument("--router", required=True, help="a Python that has cyrrus-rs and semantic-router")
    parser.add_argument("names", nargs="*", help=f"some of: {' '.join(sections)}")
    arguments = parser.parse_args()
    for name in arguments.names or list(sections):
        sections[name] = f"\n{run(name, arguments)}\n\n"
        page = SECTION.sub(
            lambda match: f"{match[1]} -->\n{sections[match[1]]}", PAGE.read_text(encoding="utf-8")
        )
        PAGE.write_text(page, encoding="utf-8")
    draw(sections)


if __name__ == "__main__":
    main()
