"""One conversation with a model that is chosen by name."""

from dataclasses import dataclass
from typing import Any

from .bridge import run_sync
from .errors import ConfigError
from .memory.keyvalue import Memory
from .projector import Projector
from .providers import from_name


@dataclass
class AgentConfig:
    #: "provider/name", as in "ollama/llama3.2".
    model: str
    system_prompt: str | None = None
    #: None leaves these two to the provider.
    temperature: float | None = None
    max_tokens: int | None = None


class Agent:
    """Remembers its conversation for as long as it lives. It learns no facts and writes no file.

    `memory` is held for the application and never read or written. `settings`, such as `api_key` and
    `base_url`, go to the provider.
    """

    def __init__(self, config: AgentConfig, memory: Memory | None = None, **settings: Any) -> None:
        if not isinstance(config, AgentConfig):
            raise ConfigError(f'config must be an AgentConfig(model="provider/name"), not {config!r}')
        self.config = config
        self.memory = memory
        settings = {"temperature": config.temperature, "max_tokens": config.max_tokens, **settings}
        persona: dict[str, Any] = {"persona": config.system_prompt} if config.system_prompt else {}
        self.projector = Projector.minimal(
            from_name(config.model, **settings),
            **persona,
            memory_db_path=":memory:",
            fact_extractor=False,
            embedder=False,
        )

    async def arun(self, prompt: str) -> str:
        return await self.projector.process(prompt)

    def run(self, prompt: str) -> str:
        """Block until the reply comes. This works inside a running loop too, which waits meanwhile."""
        return run_sync(self.arun(prompt))

    async def aclose(self) -> None:
        await self.projector.aclose()
