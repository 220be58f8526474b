"""The `cyrrus` command."""

import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ..errors import CyrrusError
from .arguments import build_parser
from .terminal import complain, visible

FAILED, INTERRUPTED, PIPE_CLOSED = 1, 130, 141


class _LogFormat(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"cyrrus: {record.levelname.lower()}: {visible(record.getMessage())}"


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = build_parser().parse_args(argv)
    handler = logging.StreamHandler()
    handler.setFormatter(_LogFormat())
    logging.basicConfig(handlers=[handler])
    try:
        # Each command is a module, so that it pays for its own imports only.
        import_module(f".{arguments.command}", __name__).run(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Otherwise the flush at exit fails again, and says so.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else error)
        return FAILED
    except (CyrrusError, ModuleNotFoundError) as error:
        complain(error)
        return FAILED
    return 0
