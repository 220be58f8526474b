"""Chooses the slides that a message calls for."""
