"""Summaries that grow briefer with age: full text, then key points, then topics."""

import asyncio
from collections.abc import Sequence

from .entries import Entry
from .points import Point, points_of, standing
from .summarizer import LLMSummarizer, SummaryLevel
from .topics import topics_point

#: Ages, counted in messages from the newest.
FULL_TEXT_AGE, KEY_POINTS_AGE = 10, 50

# A model summarises fixed blocks, counted from the start, so that each is asked about once.
_BLOCK_SIZES = {SummaryLevel.KEY_POINTS: 10, SummaryLevel.TOPICS: 50}
_BLOCK_TOKENS = 160
#: Blocks older than these could never all fit, and are left to the extractive summary.
_MOST_TOPIC_BLOCKS = 4


def _blocks(length: int) -> list[tuple[range, SummaryLevel]]:
    large, small = _BLOCK_SIZES[SummaryLevel.TOPICS], _BLOCK_SIZES[SummaryLevel.KEY_POINTS]
    topics_end = max(length - KEY_POINTS_AGE, 0) // large * large
    topics_start = max(topics_end - _MOST_TOPIC_BLOCKS * large, 0)
    points_end = max(length - FULL_TEXT_AGE, 0) // small * small
    return [
        *(
            (range(start, start + large), SummaryLevel.TOPICS)
            for start in range(topics_start, topics_end, large)
        ),
        *(
            (range(start, start + small), SummaryLevel.KEY_POINTS)
            for start in range(topics_end, points_end, small)
        ),
    ]


async def progressive_points(
    conversation: Sequence[Entry], left_out: Sequence[Entry], summarizer: LLMSummarizer, budget: int
) -> list[Point]:
    """What a summary of `left_out` could hold, in order. Numbers and corrections qualify at any age."""
    places = {entry.index: place for place, entry in enumerate(conversation)}
    written = await _written(conversation, {places[entry.index] for entry in left_out}, summarizer, budget)
    covered = {place for block in written for place in block}
    topics_end = len(conversation) - KEY_POINTS_AGE
    pending = sorted(written, key=lambda block: -block.start)
    old = [
        entry for entry in left_out if places[entry.index] < topics_end and places[entry.index] not in covered
    ]
    points = topics_point(old)
    brief: set[Point] = set()
    for entry in left_out:
        place = places[entry.index]
        while pending and pending[-1].start <= place:
            points.append(Point.written(written[pending.pop()]))
        own = points_of(entry.role, entry.text)
        points += own
        if place < topics_end or place in covered:
            brief.update(own)
    return [point for point in standing(points) if point not in brief or point.is_lasting]


async def _written(
    conversation: Sequence[Entry], left_out: set[int], summarizer: LLMSummarizer, budget: int
) -> dict[range, str]:
    """The model's summaries of the newest blocks, as many as leave a third of `budget` for extracts."""
    if summarizer.llm_fn is None:
        return {}
    blocks = [(block, level) for block, level in _blocks(len(conversation)) if not left_out.isdisjoint(block)]
    texts = await asyncio.gather(
        *(
            summarizer.write(conversation[block.start : block.stop], level, _BLOCK_TOKENS)
            for block, level in blocks
        )
    )
    written, room = {}, budget * 2 // 3
    for (block, _), text in reversed(list(zip(blocks, texts, strict=True))):
        if text and (tokens := summarizer.counter.count(Point.written(text).line) + 1) <= room:
            written[block] = text
            room -= tokens
    return written
