"""The statements that save writes. None trusts a replica, so workers that race lose nothing."""

import json
from collections.abc import Sequence

from ..text import redactor
from .changes import EVERYTHING, Change, Erasure, Head
from .database import Row, Statement, Transaction
from .reading import moved_heads
from .replica import Write
from .tables import FACTS, SESSIONS, TURNS, VECTORS

_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

_SAVE_SESSIONS = Statement(
    SESSIONS.columns,
    f"""{SESSIONS.insert_sql} ON CONFLICT (session) DO UPDATE SET
    session_id = excluded.session_id, revision = excluded.revision, turn_count = excluded.turn_count,
    erasures = COALESCE(excluded.erasures, cyrrus_sessions.erasures),
    tray = COALESCE(excluded.tray, cyrrus_sessions.tray),
    summary = COALESCE(excluded.summary, cyrrus_sessions.summary),
    summary_through = COALESCE(excluded.summary_through, cyrrus_sessions.summary_through)""",
)
_TRIM_TURNS = Statement(
    "owner blob, through int",
    """DELETE FROM cyrrus_turns WHERE (session, number) IN (
    SELECT session, number FROM batch CROSS JOIN cyrrus_turns WHERE session = owner AND number <= through)""",
)
_END_FACTS = Statement(
    "owner blob, old_key text, old_slot text, new_value text, at real, new_revision int",
    """UPDATE cyrrus_facts SET invalid_at = ended.at, revision = ended.new_revision FROM (
    SELECT id, at, new_revision FROM batch CROSS JOIN cyrrus_facts
    WHERE session = owner AND key = old_key AND slot = old_slot AND invalid_at IS NULL
    AND (new_value IS NULL OR value <> new_value) LIMIT 9223372036854775807
    ) AS ended WHERE cyrrus_facts.id = ended.id""",
)
_ADD_FACTS = Statement(FACTS.columns, f"{FACTS.insert_sql} ON CONFLICT DO NOTHING")
_SAVE_VECTORS = Statement(
    VECTORS.columns,
    f"""{VECTORS.insert_sql}
    ON CONFLICT (session, digest) DO UPDATE SET model = excluded.model, vector = excluded.vector""",
)

#: For each write, the revision that it found and the head that it left.
Outcomes = list[tuple[int, Head]]


async def save(transaction: Transaction, writes: Sequence[Write]) -> Outcomes:
    """Save `writes` in order, with one statement a table for as many as possible."""
    heads = {write.replica.key: write.expected for write in reversed(writes)}
    await transaction.lock(list(heads))
    for session, (head, _) in (await moved_heads(transaction, heads)).items():
        heads[session] = head
    outcomes: Outcomes = []
    rows = _Rows()
    for write in writes:
        session, action = write.replica.key, write.action
        before = heads[session]
        if session in rows.sessions:  # a statement may change a row only once
            await rows.save(transaction)
            rows = _Rows()
        if isinstance(action, Erasure):
            heads[session] = await _erase(transaction, write, action, before)
        elif change := action.surviving(before.erasures):
            heads[session] = rows.add(write, change, before)
        outcomes.append((before.revision, heads[session]))
    await rows.save(transaction)
    return outcomes


class _Rows:
    """The changes of different sessions, as rows for each statement."""

    def __init__(self) -> None:
        self.sessions: dict[bytes, Row] = {}
        self._turns: list[Row] = []
        self._trims: list[Row] = []
        self._ended: list[Row] = []
        self._facts: list[Row] = []
        self._vectors: list[Row] = []

    def add(self, write: Write, change: Change, head: Head) -> Head:
        session, at = write.replica.key, change.at
        revision, turn_count = head.revision + 1, head.turn_count
        if change.exchange:
            turn_count += 1
            self._turns.append((session, turn_count, *change.exchange))
            if change.keep is not None and turn_count > change.keep:
                self._trims.append((session, turn_count - change.keep))
        for fact, value in change.facts.items():
            self._ended.append((session, *fact, value, at, revision))
            if value is not None:
                source = change.sources.get(fact) if change.sources else None
                self._facts.append((session, *fact, value, change.tokens, source, at, None, revision))
        for vector in change.vectors:
            self._vectors.append((session, *vector))
        tray = None if change.tray is None else _to_json(change.tray)
        # After another worker's turn, our summary's turn numbers mean other turns.
        summary = change.summary if change.summary and head == write.expected else (None, None)
        self.sessions[session] = (
            session,
            write.replica.session_id,
            revision,
            turn_count,
            None,
            tray,
            *summary,
        )
        return Head(revision, turn_count, head.erasures)

    async def save(self, transaction: Transaction) -> None:
        for statement, batch in (
            (_SAVE_SESSIONS, list(self.sessions.values())),
            (TURNS.insert, self._turns),
            (_TRIM_TURNS, self._trims),
            (_END_FACTS, self._ended),
            (_ADD_FACTS, self._facts),
            (_SAVE_VECTORS, self._vectors),
        ):
            if batch:
                await transaction.run(statement, batch)


async def _erase(transaction: Transaction, write: Write, erasure: Erasure, head: Head) -> Head:
    session = write.replica.key
    owner = [(session,)]
    facts = await transaction.run(FACTS.select, owner)
    turns = [] if erasure.key == EVERYTHING else await transaction.run(TURNS.select, owner)
    for table in (TURNS, FACTS, VECTORS):
        await transaction.run(table.delete, owner)
    erasures = erasure.recorded_in(head.erasures)
    if erasure.key == EVERYTHING:
        erasure.count = len(facts)
        session_id, turn_count, tray = None, 0, ""
    else:
        values = [value for _, key, _, value, *_ in facts if key == erasure.key]
        erasure.count = len(values)
        redact = redactor([*values, *erasure.values])
        await transaction.run(
            TURNS.insert,
            [(session, number, redact(user), redact(reply), at) for _, number, user, reply, at in turns],
        )
        await transaction.run(
            FACTS.insert,
            [(*fact[:5], fact[5] and redact(fact[5]), *fact[6:]) for fact in facts if fact[1] != erasure.key],
        )
        session_id, turn_count, tray = (
            write.replica.session_id if facts or turns else None,
            head.turn_count,
            None,
        )
    row = (session, session_id, head.revision + 1, turn_count, _to_json(erasures), tray, "", 0)
    await transaction.run(_SAVE_SESSIONS, [row])
    return Head(head.revision + 1, turn_count, erasures)
