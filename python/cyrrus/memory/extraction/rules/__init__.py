"""What is learned, as a table. docs/facts.md explains the notation."""

from . import health, home, person, tastes, work
from .rule import Rule

__all__ = ["RULES", "Rule"]

# The name comes last because "I'm Catholic" and "I'm Vegan" look like one.
RULES: tuple[Rule, ...] = (*health.RULES, *home.RULES, *work.RULES, *tastes.RULES, *person.RULES)
