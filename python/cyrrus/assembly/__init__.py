"""Fits text to a budget, for Projector and ContextManager alike: reserve, pack, summarise, render."""
