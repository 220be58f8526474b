"""`cyrrus chat`: a streaming chat through the user's slides."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress

from ..bridge import run_sync
from ..errors import LimitError, ProviderError
from ..projector import Projector
from ..routing.files import load_slides
from .bots import last_trace, open_bot, provider_from, settings_from
from .terminal import CommandError, complain, counted, print_json, say
from .turns import print_summary, summary


def run(arguments: Namespace) -> None:
    config, model = load_slides(arguments.slides), provider_from(arguments)
    bot = open_bot(config, model, str(arguments.db), **settings_from(arguments))
    try:
        run_sync(bot.export_facts(arguments.session))  # finds a bad --db before anything is said
        _converse(bot, arguments)
    finally:
        run_sync(bot.aclose())


def _converse(bot: Projector, arguments: Namespace) -> None:
    interactive = sys.stdin.isatty() and not arguments.json
    if interactive:
        say(f"Chatting with {arguments.model}. /trace explains the last turn, and /quit ends the chat.")
    failures = 0
    for line in _lines(interactive):
        if line != "/trace":
            try:
                run_sync(_take_turn(bot, line, arguments))
            except (ProviderError, LimitError) as error:
                # A script's later lines would lack their context, but a person can try again.
                if not interactive:
                    raise
                complain(error)
                failures += 1
        elif not bot.last_trace:
            complain("there is no turn to explain yet")
        elif not arguments.json:
            print_summary(summary(last_trace(bot)))
    if failures:
        raise CommandError(f"{counted(failures, 'message')} got no reply")


def _lines(interactive: bool) -> Iterator[str]:
    if interactive:
        with suppress(ImportError):
            import readline  # noqa: F401  (importing it gives `input` line editing)
    try:
        while (line := input("you> " if interactive else "").strip()) not in ("/quit", "/exit"):
            if line:
                yield line
    except (EOFError, KeyboardInterrupt) as end:
        if interactive:
            say()  # leaves the line of the prompt
        if isinstance(end, KeyboardInterrupt):
            raise
    except UnicodeDecodeError:
        raise CommandError(f"the input is not {sys.stdin.encoding} text") from None


async def _take_turn(bot: Projector, message: str, arguments: Namespace) -> None:
    pieces = []
    try:
        async for piece in bot.aprocess_stream(message, arguments.session):
            pieces.append(piece)
            if not arguments.json:
                say(piece, end="")
    finally:
        if pieces and not arguments.json:
            say()
    if arguments.json:
        print_json(summary(last_trace(bot)) | {"reply": "".join(pieces)}, indent=None)
    elif arguments.trace:
        print_summary(summary(last_trace(bot)))
