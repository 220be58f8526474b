"""A turn is prepare, call, commit. Plain and streamed turns share prepare and commit."""

from .front import Projector

__all__ = ["Projector"]
