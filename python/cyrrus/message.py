"""A message of a conversation, with the metadata that scores its relevance."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from .chat import ChatMessage

ROLES = ("system", "developer", "user", "assistant", "tool")


@dataclass(slots=True)
class Message:
    role: str
    content: str
    timestamp: datetime = field(default_factory=datetime.now)
    metadata: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.role not in ROLES:
            raise ValueError(f"role must be one of {', '.join(ROLES)}, not {self.role!r}")

    @property
    def is_user(self) -> bool:
        return self.role == "user"

    @property
    def is_assistant(self) -> bool:
        return self.role == "assistant"

    @property
    def is_system(self) -> bool:
        return self.role == "system"

    def has_entity(self, entity_type: str | None = None) -> bool:
        """Whether `metadata["entities"]` lists an entity, of this type if one is given."""
        entities = self.metadata.get("entities") or ()
        return any(
            entity_type is None or (isinstance(entity, dict) and entity.get("type") == entity_type)
            for entity in entities
        )

    def has_emotional_marker(self) -> bool:
        return bool(self.metadata.get("emotional_significance"))

    def to_dict(self) -> ChatMessage:
        return {"role": self.role, "content": self.content}
