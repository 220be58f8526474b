"""The queries that read sessions."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from typing import Any

from ..records import FactId, Turn
from .changes import Head, Summary
from .database import Row, Statement, Transaction
from .replica import Replica, Snapshot
from .tables import FACTS

_MOVED = Statement(
    "owner blob, known int",
    """SELECT owner, COALESCE(revision, 0), COALESCE(turn_count, 0), erasures, tray, summary, summary_through
    FROM batch LEFT JOIN cyrrus_sessions ON session = owner WHERE COALESCE(revision, 0) <> known""",
)
_TURNS = Statement(
    "owner blob, above int, through int",
    """SELECT session, number, user_text, assistant_text, at FROM batch CROSS JOIN cyrrus_turns
    WHERE session = owner AND number > above AND number <= through ORDER BY number""",
)
_CHANGED_FACTS = Statement(
    "owner blob, known int",
    """SELECT session, key, slot, CASE WHEN invalid_at IS NULL THEN value END
    FROM batch CROSS JOIN cyrrus_facts
    WHERE session = owner AND revision > known AND (known > 0 OR invalid_at IS NULL) ORDER BY id""",
)
_VECTORS = Statement(
    "owner blob, wanted blob, wanted_model text",
    """SELECT digest, vector FROM batch CROSS JOIN cyrrus_vectors
    WHERE session = owner AND digest = wanted AND model = wanted_model""",
)
_SESSIONS = """SELECT session_id,
    (SELECT count(*) FROM cyrrus_facts f WHERE f.session = s.session AND invalid_at IS NULL),
    (SELECT count(*) FROM cyrrus_turns t WHERE t.session = s.session)
    FROM cyrrus_sessions s WHERE session_id IS NOT NULL"""


async def moved_heads(transaction: Transaction, known: Mapping[bytes, Head]) -> dict[bytes, tuple[Head, Row]]:
    """The sessions that no longer stand where we knew them, each with its tray and summary."""
    rows = await transaction.run(_MOVED, [(session, head[0]) for session, head in known.items()])
    return {
        session: (Head(revision, turn_count, json.loads(erasures or "{}")), rest)
        for session, revision, turn_count, erasures, *rest in rows
    }


async def snapshots(transaction: Transaction, replicas: Sequence[Replica]) -> dict[bytes, Snapshot]:
    """What is new for each replica that is behind. When none is, this is one query that returns no row.

    The queries need no transaction: a write between them raises the revision, so it is read again next time.
    """
    known = {replica.key: replica.head for replica in replicas}
    moved = await moved_heads(transaction, known)
    if not moved:
        return {}
    windows = {replica.key: replica.conversation.window for replica in replicas}
    turn_ranges, fact_revisions = [], {}
    for session, (head, _) in moved.items():
        turn_ranges.append((session, head.turn_count - windows[session], head.turn_count))
        # Erased rows leave no trace to follow, and a restored backup is older than our copy.
        can_follow = head.erasures == known[session].erasures and head.revision > known[session].revision > 0
        fact_revisions[session] = known[session].revision if can_follow else 0
    turns: defaultdict[bytes, list[Turn]] = defaultdict(list)
    for session, *turn in await transaction.run(_TURNS, turn_ranges):
        turns[session].append(Turn(*turn))
    facts: defaultdict[bytes, list[tuple[FactId, str | None]]] = defaultdict(list)
    for session, key, slot, value in await transaction.run(_CHANGED_FACTS, list(fact_revisions.items())):
        facts[session].append(((key, slot), value))
    return {
        session: Snapshot(
            known[session].revision,
            head,
            turns[session],
            json.loads(tray or "{}"),
            Summary(summary, through) if summary else None,
            facts[session],
            is_whole=not fact_revisions[session],
        )
        for session, (head, (tray, summary, through)) in moved.items()
    }


async def turns_between(transaction: Transaction, session: bytes, above: int, through: int) -> list[Turn]:
    return [Turn(*row[1:]) for row in await transaction.run(_TURNS, [(session, above, through)])]


async def vectors(
    transaction: Transaction, session: bytes, model: str, digests: Sequence[bytes]
) -> dict[bytes, bytes]:
    rows = await transaction.run(_VECTORS, [(session, digest, model) for digest in digests])
    return {row[0]: row[1] for row in rows}


def _iso(seconds: float | None) -> str | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, timezone.utc).isoformat()


async def fact_versions(transaction: Transaction, session: bytes) -> list[dict[str, Any]]:
    """Every version of every fact, oldest first."""
    rows = await transaction.run(FACTS.select, [(session,)])
    return [
        {
            "key": key,
            "value": value,
            "tokens": tokens,
            "source": source,
            "valid_at": _iso(valid_at),
            "invalid_at": _iso(invalid_at),
        }
        for _, key, _, value, tokens, source, valid_at, invalid_at, _ in rows
    ]


async def sessions(transaction: Transaction) -> list[dict[str, Any]]:
    rows = sorted(map(tuple, await transaction.execute(_SESSIONS)))
    return [{"session_id": session_id, "facts": facts, "turns": turns} for session_id, facts, turns in rows]
