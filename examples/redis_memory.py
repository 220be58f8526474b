"""A key-value store on Redis or Valkey.

pip install redis
REDIS_URL=redis://localhost:6379 python examples/redis_memory.py
"""

import asyncio
import json
import os
from typing import Any

import redis.asyncio

from cyrrus import Memory


class RedisMemory(Memory):
    """Keeps its entries in one hash, so that `clear` leaves the rest of the database alone."""

    def __init__(self, url: str, name: str = "cyrrus:memory") -> None:
        self.client = redis.asyncio.from_url(url, decode_responses=True)
        self.name = name

    async def store(self, key: str, value: Any, metadata: dict[str, Any] | None = None) -> None:
        await self.client.hset(self.name, key, json.dumps({"value": value, "metadata": metadata or {}}))

    async def retrieve(self, key: str) -> Any:
        entry = await self.client.hget(self.name, key)
        return json.loads(entry)["value"] if entry else None

    async def list_keys(self) -> list[str]:
        return await self.client.hkeys(self.name)

    async def clear(self) -> None:
        await self.client.delete(self.name)

    async def aclose(self) -> None:
        await self.client.aclose()


async def main() -> None:
    memory = RedisMemory(os.environ.get("REDIS_URL", "redis://localhost:6379"))
    visits = (await memory.retrieve("visits") or 0) + 1
    await memory.store("visits", visits)
    print(f"Visit number {visits}")
    await memory.aclose()


if __name__ == "__main__":
    asyncio.run(main())
