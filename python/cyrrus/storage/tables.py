"""Whole rows of the tables that make up a vault."""

from .database import Database, Row, Statement, Transaction

_PAGE = 200


class Table:
    def __init__(self, name: str, columns: str, order: str) -> None:
        names = ", ".join(column.split()[0] for column in columns.split(","))
        self.name = name
        self.columns = columns
        # Without a WHERE, SQLite would read a following ON CONFLICT as part of a join.
        self.insert_sql = f"INSERT INTO {name} ({names}) SELECT * FROM batch WHERE true"
        self.insert = Statement(columns, self.insert_sql)
        self.select = Statement(
            "owner blob",
            f"SELECT {names} FROM batch CROSS JOIN {name} WHERE session = owner ORDER BY {order}",
        )
        self.delete = Statement(
            "owner blob", f"DELETE FROM {name} WHERE session IN (SELECT owner FROM batch)"
        )


SESSIONS = Table(
    "cyrrus_sessions",
    "session blob, session_id text, revision int, turn_count int, erasures text, tray text, "
    "summary text, summary_through int",
    order="session",
)
TURNS = Table(
    "cyrrus_turns", "session blob, number int, user_text text, assistant_text text, at real", order="number"
)
FACTS = Table(
    "cyrrus_facts",
    "session blob, key text, slot text, value text, tokens int, source text, valid_at real, "
    "invalid_at real, revision int",
    order="id",
)
VECTORS = Table("cyrrus_vectors", "session blob, digest blob, model text, vector blob", order="digest")

_NEXT_SESSIONS = Statement(
    "previous blob",
    "SELECT session FROM cyrrus_sessions WHERE session > (SELECT previous FROM batch) "
    f"ORDER BY 1 LIMIT {_PAGE}",
)


async def copy_sessions(source: Database, target: Transaction) -> int:
    """Copy every session of `source`, a page at a time, and return how many there were."""

    async def read(statement: Statement, batch: list[Row]) -> list[Row]:
        return await source.read(lambda transaction: transaction.run(statement, batch))

    copied = 0
    page: list[Row] = [(b"",)]
    while page := await read(_NEXT_SESSIONS, page[-1:]):
        for table in (SESSIONS, TURNS, FACTS, VECTORS):
            await target.run(table.insert, await read(table.select, page))
        copied += len(page)
    return copied
