import asyncio

from cyrrus.history.archive import Archive
from cyrrus.history.passages import passages_of
from cyrrus.records import Turn

PASTE = "".join(chr(0x4E00 + number * 7 % 4000) for number in range(40_000))
TURNS = [Turn(1, PASTE, "Noted", 0), *(Turn(number, f"Say {number}", "Done", 0) for number in range(2, 2000))]
PASSAGES = [passage for turn in TURNS for passage in passages_of(turn)]


async def test_indexing_yields_often_and_resumes_after_each_cancellation():
    archive, slices = Archive(), []
    indexed = archive.index._passages
    while (start := len(indexed)) < len(PASSAGES):
        archive.extend(TURNS)
        task = asyncio.create_task(archive.digest())
        await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
        slices.append(sum(len(passage.text) for passage in indexed[start:]))
    assert indexed == PASSAGES
    assert max(slices) < 5_000


async def test_concurrent_callers_each_find_everything_indexed_once():
    archive = Archive()

    async def catch_up():
        archive.extend(TURNS)
        await archive.digest()
        return archive.index._passages.copy()

    assert await asyncio.gather(catch_up(), catch_up()) == [PASSAGES] * 2
