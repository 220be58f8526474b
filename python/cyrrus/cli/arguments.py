"""The commands and their options."""

import math
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, TypeVar

from .._kernels._native import __version__
from ..limits import checked_session_id
from .terminal import visible

Number = TypeVar("Number", int, float)

TEMPLATES = ("minimal", "support", "coding")
DATABASE = Path("slides_memory.db")
_MODEL_HELP = "such as ollama/llama3.2, openai/gpt-4o-mini or anthropic/claude-haiku-4-5"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(visible(message))


def _number(kind: Callable[[str], Number], least: int, most: float = math.inf) -> Callable[[str], Number]:
    def parse(text: str) -> Number:
        try:
            if least <= (number := kind(text)) <= most and number != math.inf:
                return number
        except ValueError:
            pass
        span = f"from {least} to {most}" if most < math.inf else f"of {least} or more"
        raise ArgumentTypeError(f"must be a {'whole ' if kind is int else ''}number {span}, not {text!r}")

    return parse


def _session_id(text: str) -> str:
    try:
        return checked_session_id(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def _message(text: str) -> str:
    if not text.strip():
        raise ArgumentTypeError("is empty")
    return text


def _add_slides(command: ArgumentParser, layouts: bool = True) -> None:
    add = command.add_argument
    add("slides", type=Path, metavar="SLIDES", help="a JSON, YAML or TOML slide file")
    add("--budget", type=_number(int, 0), default=800, metavar="TOKENS", help="what routing may add (800)")
    add("--active-turns", type=_number(int, 0), default=2, metavar="N", help="turns that a slide stays (2)")
    add("--no-embeddings", action="store_true", help="match examples by their words only")
    if layouts:
        add("--layout", choices=("system", "cached"), default="system", help="where slides go (system)")


def _add_model(command: ArgumentParser, required: bool) -> None:
    command.add_argument("--model", required=required, metavar="PROVIDER/NAME", help=_MODEL_HELP)
    command.add_argument("--base-url", metavar="URL", help="the provider's address, if not the usual one")
    command.add_argument("--max-tokens", type=_number(int, 1), metavar="N", help="the longest reply")


def _add_database(command: ArgumentParser) -> None:
    command.add_argument("--db", type=Path, default=DATABASE, metavar="PATH", help=f"the memory ({DATABASE})")


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="cyrrus", description="See what routing sends a chat model, why, and what it saves."
    )
    parser.add_argument("--version", action="version", version=f"cyrrus {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(
        name: str, summary: str, add_parser: Callable[..., ArgumentParser] = commands.add_parser
    ) -> ArgumentParser:
        added = add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        added.add_argument("--json", action="store_true", help="print JSON")
        return added

    _add_model(command("demo", "play a sample conversation through a support bot"), required=False)

    init = command("init", "write a starter slide file")
    init.add_argument(
        "path",
        nargs="?",
        type=Path,
        default=Path("slides.toml"),
        help="a new .toml, .yaml or .json file (slides.toml)",
    )
    init.add_argument("--template", choices=TEMPLATES, default="minimal", help="what to start from (minimal)")

    chat = command("chat", "chat with a model through your slides")
    _add_slides(chat)
    _add_model(chat, required=True)
    _add_database(chat)
    chat.add_argument("--session", type=_session_id, default="chat", metavar="ID", help="whose memory (chat)")
    chat.add_argument("--trace", action="store_true", help="after each reply, show what was sent and why")

    explain = command("explain", "show what a message would send, and why")
    _add_slides(explain)
    explain.add_argument("message", type=_message, metavar="MESSAGE", help="what the user says")
    explain.add_argument(
        "--after",
        type=_message,
        action="append",
        default=[],
        metavar="MESSAGE",
        help="an earlier message; may be repeated",
    )

    replay = command("replay", "compare the tokens and cost of each layout on a log, with no model")
    _add_slides(replay, layouts=False)
    add = replay.add_argument
    add("log", type=Path, metavar="LOG", help="conversations as JSON lines")
    add(
        "--cache-discount",
        type=_number(float, 0, 1),
        default=0.9,
        metavar="SHARE",
        help="taken off the price of cached tokens; 0 for no cache (0.9)",
    )
    add(
        "--cache-minimum",
        type=_number(int, 0),
        default=1024,
        metavar="TOKENS",
        help="the shortest prefix that is cached (1024)",
    )
    add(
        "--cache-write",
        type=_number(float, 1),
        default=1.0,
        metavar="PRICE",
        help="what writing to the cache costs, against plain input, such as 1.25 (1)",
    )

    memory = commands.add_parser("memory", help="list, export and forget what is remembered")
    actions = memory.add_subparsers(dest="action", required=True, metavar="ACTION")
    listing = command("list", "list the sessions, or the facts of one", actions.add_parser)
    export = command("export", "print the facts of every session, or of one, as JSON", actions.add_parser)
    forget = command("forget", "erase a session, or one of its facts", actions.add_parser)
    for action in (listing, export, forget):
        _add_database(action)
        action.add_argument(
            "session", nargs=None if action is forget else "?", type=_session_id, metavar="SESSION"
        )
    for action in (listing, export):
        action.add_argument("--superseded", action="store_true", help="include facts that no longer hold")
    forget.add_argument("key", nargs="?", type=_message, metavar="KEY", help="such as user_name")
    return parser
