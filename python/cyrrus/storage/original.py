"""Takes over the `facts` table of a database that the original cyrrus wrote."""

import time
from datetime import datetime
from itertools import groupby
from operator import itemgetter

from .database import Row, Transaction
from .schema import digest
from .tables import FACTS, SESSIONS


def _seconds(stamp: object, unreadable: float) -> float:
    try:
        return datetime.fromisoformat(str(stamp)).timestamp()  # it wrote local time, with no zone
    except ValueError:
        return unreadable


async def adopt_original_facts(transaction: Transaction) -> None:
    columns = {name for _, name, *_ in await transaction.execute("PRAGMA table_info(facts)")}
    if not columns:
        return
    stamps = "valid_at, invalid_at" if "invalid_at" in columns else "NULL, NULL"
    rows = await transaction.execute(
        "SELECT CAST(session_id AS TEXT), CAST(keyword AS TEXT), COALESCE(CAST(value AS TEXT), ''), "
        f"tokens, {stamps} FROM facts ORDER BY 1, rowid"
    )
    now = time.time()
    for session_id, versions in groupby(rows, itemgetter(0)):
        session = digest(session_id)
        facts: list[Row] = []
        newest: dict[str, float] = {}
        for _, key, value, tokens, valid_at, invalid_at in reversed(list(versions)):
            began = _seconds(valid_at, now)
            # Of two current rows for one key, the later is current and the earlier becomes its history.
            ended = newest.get(key) if invalid_at is None else _seconds(invalid_at, now)
            if invalid_at is None:
                newest[key] = began
            facts.append((session, key, "", value, tokens, None, began, ended, 1))
        await transaction.run(SESSIONS.insert, [(session, session_id, 1, 0, None, None, None, None)])
        await transaction.run(FACTS.insert, facts[::-1])
    # A second copy of the facts would outlive an erasure.
    await transaction.execute("DROP TABLE facts")
