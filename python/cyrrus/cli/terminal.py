"""Output. Whatever came from a file, a user or a model is shown as text, and never acted on."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ..errors import CyrrusError
from ..extras import needs_extra

if TYPE_CHECKING:
    from rich.console import Console

# Control codes other than tab and line feed, and the codes that reorder text.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class CommandError(CyrrusError):
    """A command cannot do what it was asked."""


def visible(text: object) -> str:
    """Spell out the characters that a terminal would obey."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], str(text).replace("\r\n", "\n"))


def say(text: str = "", end: str = "\n") -> None:
    print(visible(text), end=end, flush=True)


def complain(problem: object) -> None:
    print(f"cyrrus: {visible(problem)}", file=sys.stderr)


def print_json(value: object, indent: int | None = 2) -> None:
    print(json.dumps(value, indent=indent), flush=True)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def compared(tokens: float, baseline: float, less: str = "fewer") -> str:
    """Such as "80% fewer" or "3% more"."""
    change = (tokens - baseline) / max(baseline, 1)
    # Rounding must not turn a small number into none.
    return f"{change:.0%} more" if change > 0 else f"{min(abs(change), 0.99):.0%} {less}"


def rich_console(stderr: bool = False) -> "Console":
    with needs_extra("cli", "Output other than --json"):
        from rich.console import Console
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_table(console: "Console", header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A heading that starts with ">" is set to the right, with its column."""
    from rich.box import SIMPLE_HEAD
    from rich.table import Table

    table = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in header:
        table.add_column(
            heading.lstrip(">"), justify="right" if heading[0] == ">" else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(f"{cell:,}" if isinstance(cell, int) else visible(cell or "") for cell in row))
    console.print(table)
    console.print()
