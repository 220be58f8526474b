"""The steps that hold a budget whatever the text, the tokenizer and the renderer."""

from collections.abc import Callable, Iterator, Sequence

from ..blocks import EARLIER_TURNS, data_block
from ..history.points import Point, condense

_SMALL_STEPS = 16


def tighter(step: int) -> int:
    """How much less to pack after `step` attempts came out too long.

    Token counts do not add up across joins, so packing only estimates and the rendered text decides. Small
    steps give up the least. Then they double, so that a far miss also ends soon.
    """
    return 1 << max(step - _SMALL_STEPS, 0)


def summary_blocks(
    points: Sequence[Point], budget: int, count: Callable[[str], int]
) -> Iterator[tuple[str, str]]:
    """Ever shorter summaries, bare and as blocks, for the caller to measure in place."""
    step = 0
    while budget > 0 and (lines := condense(points, budget, count)):
        yield "\n".join(lines), data_block(EARLIER_TURNS, lines)
        step += 1
        budget = min(budget, sum([count(line) + 1 for line in lines])) - tighter(step)


def block_tokens(tag: str, count: Callable[[str], int]) -> int:
    """What a block costs beyond its lines."""
    return count(f"\n\n{data_block(tag, [])}")
