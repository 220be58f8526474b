"""Keeps a slide for a few turns after its last match, so that a follow-up has its context."""

from collections.abc import Container, Iterable, Mapping

from ..limits import require_count
from ..slide import Slide

GHOST_TURNS = 2


class SlideTray:
    def __init__(self, max_active_turns: int = 2, max_ghost_slides: int = 5) -> None:
        require_count("max_active_turns", max_active_turns)
        require_count("max_ghost_slides", max_ghost_slides)
        self.max_active_turns = max_active_turns
        self.max_ghost_slides = max_ghost_slides
        #: Turns since each slide last matched, newest first.
        self.ages: dict[str, int] = {}
        #: Slides that are sent in full, newest first.
        self.active: list[Slide] = []
        #: Slides that are only named.
        self.ghosts: list[Slide] = []

    def update(self, slides: Iterable[Slide]) -> None:
        """Start a turn on which `slides` matched."""
        held = {slide.id: slide for slide in self.all_slides()}
        self.ages, self.active, self.ghosts = advance(
            self.ages, held, list(slides), (), self.max_active_turns, self.max_ghost_slides
        )

    def remove(self, slide_ids: Container[str]) -> None:
        """Drop slides at once, as when the user declines their topic."""
        self.active = [slide for slide in self.active if slide.id not in slide_ids]
        self.ghosts = [slide for slide in self.ghosts if slide.id not in slide_ids]

    def all_slides(self) -> list[Slide]:
        return self.active + self.ghosts


def advance(
    ages: Mapping[str, int],
    known: Mapping[str, Slide],
    matched: list[Slide],
    declined: Container[str],
    max_active_turns: int,
    max_ghost_slides: int,
) -> tuple[dict[str, int], list[Slide], list[Slide]]:
    """The tray's ages, active slides and ghosts one turn later. Ids that are not `known` drop out."""
    new_ages, groups = {}, set()
    for fresh in matched:
        new_ages[fresh.id] = 0
        if fresh.group:
            groups.add(fresh.group)
    active = matched.copy()
    ghosts: list[Slide] = []
    for slide_id, age in ages.items():
        slide = known.get(slide_id)
        if (
            slide is None
            or slide_id in new_ages
            or slide_id in declined
            or slide.group in groups
            or slide.always
        ):
            continue
        lifetime = max_active_turns if slide.active_turns is None else slide.active_turns
        if age < lifetime:
            active.append(slide)
        elif age < lifetime + GHOST_TURNS and len(ghosts) < max_ghost_slides:
            ghosts.append(slide if slide.is_ghost else _ghost(slide))
        else:
            continue
        new_ages[slide_id] = age + 1
    return new_ages, active, ghosts


def _ghost(slide: Slide) -> Slide:
    name = slide.id.replace("_", " ")
    ghost = Slide(slide.id, slide.type, name, 1, slide.priority, True, None, slide.active_turns)
    ghost.group = slide.group
    return ghost
