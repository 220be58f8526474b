"""The default rules."""

from typing import NamedTuple


class Rule(NamedTuple):
    key: str
    phrase: str
    several: bool = False


RULES = (
    Rule("user_name", "my name is"),
    Rule("user_job", "i work as a"),
    Rule("user_workplace", "i work at"),
    Rule("user_location", "i live in"),
    Rule("user_project", "i'm building"),
    Rule("user_preference", "i prefer", several=True),
    Rule("user_preference", "i use", several=True),
    Rule("user_language", "i speak", several=True),
    Rule("user_allergy", "i'm allergic to", several=True),
)
