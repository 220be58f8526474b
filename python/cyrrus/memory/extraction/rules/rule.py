"""One row of the table."""

from collections.abc import Sequence
from typing import NamedTuple


class Rule(NamedTuple):
    """Ways to state one fact, such as `Rule("user_team", ["i (support|root for) {thing}"])`."""

    #: May hold a placeholder of the phrases: "user_favorite_{topic}".
    key: str
    #: Words, (either|or), [optional] and {kind}. The negation of a phrase ends the fact.
    phrases: str | Sequence[str]
    #: A new value is added to the others. Otherwise it replaces the old one.
    several: bool = False
    #: The phrases end the fact. One without a value ends every value of the key.
    ends: bool = False
    #: The phrases count only straight after a value of this key: "a nurse" "at Oakmill".
    after: str = ""
    #: What is stored, if not the placeholder that the key leaves: "{pet} named {name}".
    value: str = ""
