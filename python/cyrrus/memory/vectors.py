"""Embeds each text of a session once, and keeps the vector in the database."""

import time

from ..search.encoder import Embed, Encoder, Matrix
from ..storage.changes import Change
from ..storage.schema import digest
from .profiles import Profile, Profiles
from .store import DatabaseStore

# Small enough that an interrupted backlog loses little work.
_PAGE = 256
_FLOAT = "<f4"


def stored_embed(encoder: Encoder, profiles: Profiles, profile: Profile, horizon: float) -> Embed:
    store = profiles.store
    if not isinstance(store, DatabaseStore):
        return encoder.encode

    async def embed(texts: list[str]) -> "Matrix | None":
        if not texts or not await encoder.ready():
            return None
        import numpy as np

        model, rows = encoder.identity, bytearray()
        for start in range(0, len(texts), _PAGE):
            page = texts[start : start + _PAGE]
            digests = list(map(digest, page))
            vectors = await store.vectors(profile, model, digests) if profile.is_confirmed else {}
            if missing := {key: text for key, text in zip(digests, page, strict=True) if key not in vectors}:
                if (matrix := await encoder.encode(list(missing.values()))) is None:
                    return None
                vectors.update(zip(missing, map(bytes, matrix.astype(_FLOAT)), strict=True))
                new = [(key, model, vectors[key]) for key in missing]
                await profiles.save(profile, Change(horizon, time.time(), vectors=new))
            rows += b"".join([vectors[key] for key in digests])
        return np.frombuffer(rows, _FLOAT).reshape(len(texts), -1)

    return embed
