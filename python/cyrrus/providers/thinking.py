"""Removing the reasoning that some servers leave at the start of a reply, between think tags."""

from collections.abc import Callable

_OPEN, _CLOSE = "<think>", "</think>"


class ThinkingFilter:
    """Takes a reply piece by piece and passes on the answer. Tags later in the reply are text."""

    def __init__(self) -> None:
        self._step: Callable[[str], str] = self._before
        self._blank: list[str] = []
        self._held = ""
        #: Whether the reasoning has begun and not ended.
        self.thinking = False

    def feed(self, text: str) -> str:
        return self._step(text)

    def flush(self) -> str:
        """What was held back because it might have been the start of a tag."""
        return "".join(self._blank) + self._held if self._step == self._before else ""

    def _before(self, text: str) -> str:
        if not self._held:
            visible = text.lstrip()
            self._blank.append(text[: len(text) - len(visible)])
            text = visible
        self._held += text
        if self._held.startswith(_OPEN):
            self._step, self.thinking = self._inside, True
            return self._inside("")
        if _OPEN.startswith(self._held):
            return ""
        answer, self._step = self.flush(), str
        return answer

    def _inside(self, text: str) -> str:
        reasoning, closed, answer = (self._held + text).partition(_CLOSE)
        self._held = reasoning[-len(_CLOSE) :]
        if not closed:
            return ""
        self._step, self.thinking = self._after, False
        return self._after(answer)

    def _after(self, text: str) -> str:
        if text := text.lstrip():
            self._step = str
        return text
