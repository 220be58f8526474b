"""Reading a JSON-lines log of conversations."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..message import ROLES
from .terminal import CommandError

_SESSION_FIELDS = ("session_id", "conversation_id", "session")
_TEXT_FIELDS = ("content", "text", "message")
#: The conversation of all single turns and messages that name none.
_UNNAMED = 0


@dataclass(slots=True)
class LoggedTurn:
    user: str
    assistant: str = ""
    #: The slides that the turn needs.
    expected: tuple[str, ...] = ()
    #: Where the user's message is in the log.
    line: int = 0
    #: Turns with the same number belong to one conversation.
    conversation: int = 0


def read_log(path: Path) -> list[LoggedTurn]:
    """The user's turns in the order of the file. A line is a conversation, a turn or a message."""
    reader = _Reader()
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    reader.read(line, number)
    except UnicodeDecodeError:
        raise CommandError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except json.JSONDecodeError as error:
        place = f"{path}, line {reader.line}, column {error.pos + 1}"
        raise CommandError(f"{place}: {error.msg}. Each line must be one JSON value") from None
    except (ValueError, RecursionError) as error:
        raise CommandError(f"{path}, line {reader.line}: {error}") from None
    if not reader.turns:
        raise CommandError(f"{path} has no message from a user")
    return reader.turns


class _Reader:
    def __init__(self) -> None:
        self.turns: list[LoggedTurn] = []
        self.line = 0
        self._sessions: dict[str, int] = {}
        self._latest: dict[int, LoggedTurn] = {}

    def read(self, line: str, number: int) -> None:
        self.line = number
        record = json.loads(line)
        if isinstance(record, list):
            record = {"messages": record}
        if not isinstance(record, dict):
            raise ValueError("expected an object with `messages`, or with `user`")
        # A trace has `messages` too, but they are the whole request of its one turn.
        entries = None if "user_input" in record else _first(record, "messages", "turns")
        if entries is None:
            self._add(record, _UNNAMED)
        elif not isinstance(entries, list):
            raise ValueError("`messages` must be a list")
        elif _expected(record):
            raise ValueError("`expected` belongs on a user's message, not on the conversation")
        else:
            conversation = self._conversation(record, otherwise=-number)
            for entry in entries:
                self._add(entry, conversation)

    def _conversation(self, record: dict[str, Any], otherwise: int) -> int:
        session = _first(record, *_SESSION_FIELDS)
        return (
            otherwise if session is None else self._sessions.setdefault(str(session), len(self._sessions) + 1)
        )

    def _add(self, entry: Any, conversation: int) -> None:
        if isinstance(entry, str):
            entry = {"user": entry}
        if not isinstance(entry, dict):
            raise ValueError(f"a message must be an object, not {json.dumps(entry)[:40]}")
        user, assistant = _speech(entry)
        conversation = self._conversation(entry, otherwise=conversation)
        if user.strip():
            turn = self._latest[conversation] = LoggedTurn(user, line=self.line, conversation=conversation)
            self.turns.append(turn)
        if (user.strip() or assistant) and (latest := self._latest.get(conversation)):
            latest.expected = tuple(dict.fromkeys(latest.expected + _expected(entry)))
            latest.assistant = "\n\n".join(filter(None, (latest.assistant, assistant)))


def _first(record: dict[str, Any], *names: str) -> Any:
    return next((record[name] for name in names if record.get(name) is not None), None)


def _speech(entry: dict[str, Any]) -> tuple[str, str]:
    """What the user and the assistant say in an entry. Other roles say nothing."""
    if "role" not in entry:
        if (user := _first(entry, "user_input", "user")) is None:
            found = ", ".join(name for name in entry if entry[name] is not None) or "nothing"
            raise ValueError(f"expected `messages`, `user`, or `role` with `content`, but found {found}")
        if "user_input" not in entry and (name := next(filter(entry.get, _TEXT_FIELDS), None)):
            raise ValueError(f"`user` beside `{name}` looks like a name: give `role` with `content` instead")
        return _text(user), _text(entry.get("assistant"))
    role = str(entry["role"]).strip().lower()
    if role not in ROLES:
        raise ValueError(f"`role` must be one of {', '.join(ROLES)}, not {entry['role']!r}")
    content = _first(entry, "content", "text")
    if role == "user" and content is None:
        raise ValueError("a user's message needs `content`")
    return _text(content) if role == "user" else "", _text(content) if role == "assistant" else ""


def _text(content: Any) -> str:
    """The text of a string, or of a list of content parts."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and all(isinstance(part, dict) for part in content):
        return "\n".join(_text(part["text"]) for part in content if "text" in part)
    raise ValueError(f"a message must be text, not {json.dumps(content)[:40]}")


def _expected(entry: dict[str, Any]) -> tuple[str, ...]:
    expected = _first(entry, "expected", "expected_slides") or []
    ids = expected if isinstance(expected, list) else [expected]
    if not all(type(slide_id) in (str, int) for slide_id in ids):
        raise ValueError("`expected` must be a slide id or a list of them")
    return tuple(map(str, ids))
