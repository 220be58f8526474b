"""What outlasts a summary by topic: the strongest identifiers and corrections, ranked in a few passes."""

import string
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice

from .conversation import Conversation
from .likeness import stem_matcher
from .points import CUES, Point, cues_in, is_exact, points_of, statements

#: How many of the user's messages are kept for their figures. The other two kinds get half as many.
_FEWEST_MESSAGES, _TOKENS_A_MESSAGE = 24, 96

# In a text's shape, each letter is "a" and each digit "0".
_SHAPE = bytes.maketrans(f"{string.ascii_letters}{string.digits}@_".encode(), b"a" * 52 + b"0" * 12)
#: The hardest to do without come first: 88123, AB-12, 4821, 14A.
_FIGURES = ("00000", "a0", "0000", "0a", "000", "0")
#: More messages than this with one shape in their first characters follow a formula, such as "Step 12:".
_MOST_ALIKE, _OPENING = 16, 12
#: A long message is searched for a restatement in so many characters at each end.
_END = 200


def lasting_points(
    conversation: Conversation, positions: Sequence[int], budget: int
) -> dict[int, list[Point]]:
    """By position, the points that deserve a place in a summary of `budget` tokens at any age."""
    roles, texts = conversation.roles, conversation.texts
    shapes = _shapes(texts)
    users = [at for at in positions if roles[at] == "user"]
    with_figures = [at for at in users if "0" in shapes[at]]
    with_cues = {at: cues for at in users if (cues := cues_in(texts[at]))}
    others = [at for at in positions if roles[at] != "user" and "0" in shapes[at]]
    most = max(budget // _TOKENS_A_MESSAGE, _FEWEST_MESSAGES)
    chosen = (
        _strongest(with_figures, shapes, shapes, _FIGURES, most)
        | _strongest(list(with_cues), shapes, with_cues, CUES, most // 2)
        | _strongest(others, shapes, shapes, _FIGURES, most // 2)
    )
    lasting = {
        at: [point for point in points_of(roles[at], texts[at]) if point.is_lasting] for at in sorted(chosen)
    }
    for at, point in list(_last_words(lasting, texts, users, with_figures)):
        lasting.setdefault(at, []).append(point)
    return lasting


def _shapes(texts: list[str]) -> list[str]:
    # One call for all, with a separator that UTF-8 never holds. An address ranks as a long number.
    joined = b"\xff".join(map(str.encode, texts)).translate(_SHAPE, b"-").replace(b"://", b"00000")
    return joined.decode("latin-1").split("\xff")


def _strongest(
    positions: list[int],
    shapes: list[str],
    signs: Sequence[str] | Mapping[int, Container[str]],
    wanted: Sequence[str],
    most: int,
) -> set[int]:
    """Up to `most` positions, by the first of `wanted` in their signs, then by youth.

    The weaker half of `wanted` fills only half of the places, and formulas go last.
    """
    openings = {at: shapes[at][:_OPENING] for at in reversed(positions)}
    formulas = {opening for opening, alike in Counter(openings.values()).items() if alike > _MOST_ALIKE}
    chosen: set[int] = set()
    for is_formula in (False, True):
        group = [at for at, opening in openings.items() if (opening in formulas) == is_formula]
        for rank, sign in enumerate(wanted):
            room = (most if 2 * rank < len(wanted) else most // 2) - len(chosen)
            if room > 0:
                chosen.update(islice((at for at in group if sign in signs[at] and at not in chosen), room))
    return chosen


def _last_words(
    lasting: dict[int, list[Point]], texts: list[str], users: list[int], with_figures: list[int]
) -> Iterator[tuple[int, Point]]:
    """The user's latest statement of each claim in `lasting`, so that none is left at an outdated one."""
    earliest = {
        _claim(point): at for at in reversed(lasting) for point in lasting[at] if point.role == "user"
    }
    stems_in = stem_matcher(list({stem for frame, _ in earliest for stem in frame})).labels
    mentions: defaultdict[str, set[int]] = defaultdict(set)
    for at in users if earliest else ():
        text = texts[at]
        for stem in stems_in(text if len(text) <= 2 * _END else f"{text[:_END]} {text[-_END:]}")[0]:
            mentions[stem].add(at)
    said_at = cache(lambda at: [(said, stems_in(said)[0]) for said in statements(texts[at])])
    pools = {False: set(users), True: set(with_figures)}
    for claim, first in earliest.items():
        frame, has_figure = claim
        candidates = set.intersection(*[mentions[stem] for stem in frame], pools[has_figure]) if frame else ()
        restated = (
            (at, point)
            for at in sorted(candidates, reverse=True)
            if at > first
            for said, stems in reversed(said_at(at))
            if frame.issubset(stems) and is_exact(said) == has_figure
            for point in points_of("user", said)
            if _claim(point) == claim
        )
        yield from islice(restated, 1)


def _claim(point: Point) -> tuple[frozenset[str], bool]:
    """Two points with the same claim differ only in a figure or a denial."""
    return (point.frame, True) if is_exact(point.text) else (point.subject, False)
