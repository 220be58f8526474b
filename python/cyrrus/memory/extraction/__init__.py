"""Lasting facts, read from a user's own words by a table of rules."""

from .extractor import FactExtractor, extract_facts
from .keys import is_essential
from .rules import RULES, Rule
from .statements import Statement, reconcile

__all__ = ["RULES", "FactExtractor", "Rule", "Statement", "extract_facts", "is_essential", "reconcile"]
