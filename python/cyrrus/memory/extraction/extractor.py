"""Reads statements from a message."""

import re
from collections.abc import Iterable, Sequence

from cyrrus.memory.extraction.rules import RULES, Rule
from cyrrus.memory.extraction.statements import Statement


class FactExtractor:
    def __init__(self, rules: Iterable[Rule] = RULES) -> None:
        self._rules = {rule.phrase: rule for rule in rules}
        self._pattern = re.compile(rf"\b({'|'.join(self._rules)}) (\w+)", re.IGNORECASE | re.ASCII)

    def read(self, text: str) -> Sequence[Statement]:
        found = [(self._rules[phrase.lower()], value) for phrase, value in self._pattern.findall(text)]
        return [Statement(rule.key, value, value.casefold() if rule.several else "") for rule, value in found]


async def extract_facts(text: str) -> dict[str, str]:
    """The facts in `text` by key. Several values of a key are joined with ", "."""
    values: dict[str, list[str]] = {}
    for statement in FactExtractor().read(text):
        values.setdefault(statement.key, []).append(statement.value)
    return {key: ", ".join(found) for key, found in values.items()}
