"""Lasting facts, read from a user's own words by a table of rules."""

from cyrrus.memory.extraction.extractor import FactExtractor, extract_facts
from cyrrus.memory.extraction.keys import is_essential
from cyrrus.memory.extraction.rules import RULES, Rule
from cyrrus.memory.extraction.statements import Statement, reconcile

__all__ = ["RULES", "FactExtractor", "Rule", "Statement", "extract_facts", "is_essential", "reconcile"]
