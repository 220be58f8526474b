import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from cyrrus.errors import ConfigError
from cyrrus.search import encoder as encoder_module
from cyrrus.search import models
from cyrrus.search.cache import encode_cached
from cyrrus.search.encoder import BATCH_SIZE, LONGEST_TEXT, resolve_encoder
from cyrrus.search.query import Query
from cyrrus.search.vectors import unit
from tests.embedders import Thesaurus


def wrapping(embed):
    return resolve_encoder(SimpleNamespace(embed=embed, identity="test"))


def expected(texts):
    return pytest.approx(unit(np.array(Thesaurus().embed(texts))), abs=1e-6)


async def identity_of(embedder):
    encoder = resolve_encoder(embedder)
    assert await encoder.ready()
    return encoder.identity


@pytest.mark.model
def test_what_an_embedder_argument_may_be():
    assert resolve_encoder(False) is resolve_encoder(None) is None
    assert resolve_encoder("auto") is resolve_encoder(models.DEFAULT_MODEL) is not None
    assert resolve_encoder(resolve_encoder("auto")) is resolve_encoder("auto")
    for wrong in (True, 3, len):
        with pytest.raises(ConfigError, match="embedder must be"):
            resolve_encoder(wrong)


def test_missing_packages_are_named(monkeypatch):
    monkeypatch.setattr(encoder_module, "find_spec", lambda name: None)
    assert resolve_encoder("auto") is None
    with pytest.raises(ModuleNotFoundError, match=r"needs numpy.*'embeddings' extra"):
        resolve_encoder(Thesaurus())
    with pytest.raises(ModuleNotFoundError, match="needs fastembed"):
        resolve_encoder("some/model")


async def test_sync_async_and_lazy_embedders_give_unit_rows():
    threads = []

    def lazy(texts):
        threads.append(threading.current_thread())
        yield from Thesaurus().embed(texts)

    async def awaited(texts):
        return np.array(Thesaurus().embed(texts)) * 7

    for embed in (Thesaurus().embed, lazy, awaited):
        rows = await wrapping(embed).encode(["dog", "rain", ""])
        assert rows.dtype == np.float32
        assert rows == expected(["dog", "rain", ""])
    assert threads != [threading.current_thread()]


async def test_concurrent_callers_share_batches_and_get_their_own_rows():
    model = Thesaurus()
    encoder = wrapping(model.embed)
    texts = [f"word{number}" for number in range(2 * BATCH_SIZE)]
    rows = await asyncio.gather(*(encoder.encode([text]) for text in texts))
    assert np.concatenate(rows) == expected(texts)
    assert len(model.batches) == 2


async def test_a_query_does_not_wait_for_a_backlog():
    model = Thesaurus()
    encoder = wrapping(model.embed)
    await asyncio.gather(encoder.encode(["old"] * 10 * BATCH_SIZE), encoder.encode(["query"]))
    assert model.texts.index("query") <= BATCH_SIZE


async def test_a_cancelled_caller_does_not_disturb_the_others():
    started, release = asyncio.Event(), asyncio.Event()

    async def slow(texts):
        started.set()
        await release.wait()
        return Thesaurus().embed(texts)

    encoder = wrapping(slow)
    first, second = (asyncio.create_task(encoder.encode([text])) for text in ("dog", "rain"))
    await started.wait()
    first.cancel()
    release.set()
    assert await second == expected(["rain"])


def test_one_encoder_serves_many_loops():
    encoder = resolve_encoder(Thesaurus())
    texts = [f"word{number}" for number in range(24)]
    with ThreadPoolExecutor(6) as pool:
        rows = list(pool.map(lambda text: asyncio.run(encoder.encode([text])), texts))
    assert np.concatenate(rows) == expected(texts)


async def test_texts_are_cut_and_repaired():
    model = Thesaurus()
    await wrapping(model.embed).encode(["x" * 1_000_000, "a\ud800"])
    assert model.texts == ["x" * LONGEST_TEXT, "a\ufffd"]


async def test_a_query_is_embedded_once():
    model = Thesaurus()
    encoder, query = wrapping(model.embed), Query("dog")
    assert await query.vector(encoder) is await query.vector(encoder) is not None
    assert model.texts == ["dog"]
    assert await query.vector(None) is None


async def test_concurrent_first_calls_share_one_probe():
    model = Thesaurus()
    encoder = resolve_encoder(model)
    assert all(await asyncio.gather(*(encoder.ready() for _ in range(20))))
    assert len(model.texts) == 1


async def test_models_of_one_class_are_told_apart():
    assert await identity_of(Thesaurus(seed=1)) == await identity_of(Thesaurus(seed=1))
    assert await identity_of(Thesaurus(seed=1)) != await identity_of(Thesaurus(seed=2))
    named = Thesaurus()
    named.identity = "v2"
    assert await identity_of(named) == "Thesaurus:v2"
    assert named.texts == []


@pytest.mark.parametrize(
    "result", [ZeroDivisionError(), None, [], [1.0], [[1.0], [2.0]], [[float("nan")]], ["a"]]
)
async def test_a_faulty_embedder_is_reported_once_and_may_recover(caplog, result):
    results = [result, result, [[3.0, 4.0]]]

    def embed(texts):
        if isinstance(next_result := results.pop(0), Exception):
            raise next_result
        return next_result

    encoder = wrapping(embed)
    assert await encoder.encode(["a"]) is await encoder.encode(["a"]) is None
    assert [record.name for record in caplog.records] == ["cyrrus"]
    assert await encoder.encode(["a"]) == pytest.approx(np.array([[0.6, 0.8]]))


async def test_vectors_of_another_width_are_refused(caplog):
    encoder = wrapping(lambda texts: [[1.0] * len(texts[0])])
    assert await encoder.encode(["ab"]) is not None
    assert await encoder.encode(["abc"]) is None
    assert "had 2 numbers and now have 3" in caplog.text


async def test_a_stuck_embedder_costs_one_wait(monkeypatch):
    monkeypatch.setattr(models, "EMBED_PATIENCE", 0.05)
    calls = []

    async def stuck(texts):
        calls.append(texts)
        await asyncio.Event().wait()

    encoder = wrapping(stuck)
    assert await encoder.encode(["a"]) is await encoder.encode(["b"]) is None
    assert calls == [["a"]]


class TestDiskCache:
    @pytest.fixture(autouse=True)
    def folder(self, tmp_path, monkeypatch):
        monkeypatch.setenv("CYRRUS_CACHE_DIR", str(tmp_path / "cache"))
        return tmp_path / "cache"

    @staticmethod
    async def embedded(texts, seed=0):
        """The texts that a fresh encoder has to embed."""
        model = Thesaurus(seed)
        rows = await encode_cached(resolve_encoder(model), texts)
        assert rows == pytest.approx(unit(np.array(Thesaurus(seed).embed(texts))), abs=1e-6)
        return [text for text in model.texts if text in texts]

    async def test_only_new_texts_and_new_models_embed(self):
        assert await self.embedded(["dog", "rain", "dog"]) == ["dog", "rain"]
        assert await self.embedded(["car", "rain"]) == ["car"]
        assert await self.embedded(["rain"], seed=1) == ["rain"]

    async def test_a_ruined_file_is_replaced(self, folder):
        await self.embedded(["dog"])
        (folder / "examples.db").write_bytes(b"not a database" * 100)
        assert await self.embedded(["dog"]) == ["dog"]
        assert await self.embedded(["dog"]) == []

    async def test_a_damaged_vector_is_not_used(self, folder):
        start = (await encode_cached(resolve_encoder(Thesaurus()), ["dog"])).tobytes()[:8]
        path = folder / "examples.db"
        path.write_bytes(path.read_bytes().replace(start, bytes(8)))
        assert await self.embedded(["dog"]) == ["dog"]

    async def test_an_unusable_folder_only_costs_time(self, folder):
        folder.write_text("a file is in the way")
        assert await self.embedded(["dog"]) == await self.embedded(["dog"]) == ["dog"]

    async def test_writers_can_race(self):
        await asyncio.gather(*(self.embedded([f"word{number}", "dog"]) for number in range(6)))
        assert await self.embedded([f"word{number}" for number in range(6)]) == []
