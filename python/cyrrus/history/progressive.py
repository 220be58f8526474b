"""Summaries that grow briefer with age: full text, then key points, then topics."""

import asyncio
from bisect import bisect_left

from .conversation import Conversation
from .lasting import lasting_points
from .points import Point, points_of
from .summarizer import LLMSummarizer, SummaryLevel
from .topics import topics_point

#: Ages, counted in messages from the newest.
FULL_TEXT_AGE, KEY_POINTS_AGE = 10, 50

# A model summarises fixed blocks, counted from the start, so that each is asked about once.
_SMALL_BLOCK, _LARGE_BLOCK = 10, 50
_BLOCK_TOKENS = 160
#: Blocks older than these could never all fit, and are left to the extractive summary.
_MOST_LARGE_BLOCKS = 4


async def progressive_points(
    conversation: Conversation, left_out: list[int], summarizer: LLMSummarizer, budget: int
) -> list[Point]:
    """What a summary of `left_out` could hold, in order. Numbers and corrections qualify at any age."""
    written = await _written(conversation, left_out, summarizer, budget) if summarizer.llm_fn else {}
    covered = {position for block in written for position in block}
    split = bisect_left(left_out, len(conversation) - KEY_POINTS_AGE)
    old, young = left_out[:split], left_out[split:]
    brief = old + [position for position in young if position in covered]
    points = lasting_points(conversation, brief, budget)
    for position in young:
        if position not in covered:
            points[position] = points_of(conversation.roles[position], conversation.texts[position])
    for block, point in written.items():
        points.setdefault(block.start, []).insert(0, point)
    topics = topics_point(conversation, [at for at in old if at not in covered] if covered else old)
    return topics + [point for position in sorted(points) for point in points[position]]


def _blocks(length: int, last_left_out: int) -> dict[range, SummaryLevel]:
    topics_end = max(length - KEY_POINTS_AGE, 0) // _LARGE_BLOCK * _LARGE_BLOCK
    topics_start = max(topics_end - _MOST_LARGE_BLOCKS * _LARGE_BLOCK, 0)
    points_end = max(length - FULL_TEXT_AGE, 0) // _SMALL_BLOCK * _SMALL_BLOCK
    if not points_end:  # no block is full yet, so the first is taken a half at a time
        end = _SMALL_BLOCK // 2 if last_left_out < _SMALL_BLOCK // 2 else _SMALL_BLOCK
        return {range(min(end, length)): SummaryLevel.KEY_POINTS}
    return {
        range(start, start + size): level
        for first, end, size, level in (
            (topics_start, topics_end, _LARGE_BLOCK, SummaryLevel.TOPICS),
            (topics_end, points_end, _SMALL_BLOCK, SummaryLevel.KEY_POINTS),
        )
        for start in range(first, end, size)
    }


async def _written(
    conversation: Conversation, left_out: list[int], summarizer: LLMSummarizer, budget: int
) -> dict[range, Point]:
    """The model's summaries of the newest blocks, as many as leave a third of `budget` for extracts."""
    roles, texts, is_left_out = conversation.roles, conversation.texts, set(left_out)
    asked = {
        block: summarizer.write([(roles[at], texts[at]) for at in block], level, _BLOCK_TOKENS)
        for block, level in reversed(_blocks(len(conversation), left_out[-1]).items())
        if not is_left_out.isdisjoint(block)
    }
    written, room = {}, budget * 2 // 3
    for block, text in zip(asked, await asyncio.gather(*asked.values()), strict=True):
        point = Point.written(text)
        if text and (tokens := summarizer.counter.count(point.line) + 1) <= room:
            written[block] = point
            room -= tokens
    return written
