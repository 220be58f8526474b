"""What went wrong in one attempt, and whether and when to make another."""

import json
import random
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

FIRST_DELAY = 0.5
LONGEST_DELAY = 8.0
LONGEST_REQUESTED_DELAY = 120.0

_PASSING_STATUSES = (408, 409, 429, 498)  # 498: Groq's flex tier is full
_BILLING_CODES = ("insufficient_quota", "billing", "credit_balance_exhausted", "spend_limit")
_SPENDING_CAP = re.compile("usage limit|spend(ing)? (limit|cap)|credit balance|monthly", re.IGNORECASE)


class Fault(Exception):
    """A failed attempt. It may quote the server, so it is cleaned of secrets before a caller sees it."""

    def __init__(self, message: str, *, passing: bool = False, delay: float = 0.0) -> None:
        super().__init__(message)
        self.status: int | None = None
        #: Whether the same request may succeed later.
        self.passing = passing
        #: The seconds that the server asked us to wait.
        self.delay = delay

    def pause(self, retries_made: int) -> float:
        """The seconds before the next attempt."""
        backoff = min(FIRST_DELAY * 2.0 ** min(retries_made, 16), LONGEST_DELAY)
        return self.delay or backoff * random.uniform(0.75, 1)


def explain(error: Any) -> str:
    """The server's own words, wherever in its error object it put them."""
    if isinstance(error, list) and len(error) == 1:
        return explain(error[0])
    if isinstance(error, dict):
        for field in ("error", "message", "detail"):
            if error.get(field):
                return explain(error[field])
    return error if isinstance(error, str) else json.dumps(error, ensure_ascii=False)


def http_fault(status: int, headers: Mapping[str, str], body: bytes) -> Fault:
    text = body.decode(errors="replace")
    billing = status == 402
    with suppress(ValueError, RecursionError):
        document = json.loads(text)
        billing = billing or _is_billing(document)
        text = explain(document)

    delay = _requested_delay(headers)
    # Anthropic's monthly cap looks like a rate limit, except that it names no time to come back.
    billing = billing or (status == 429 and not delay and _SPENDING_CAP.search(text) is not None)
    usually = status in _PASSING_STATUSES or status >= 500
    passing = {"true": True, "false": False}.get(headers.get("x-should-retry", ""), usually)
    if delay > LONGEST_REQUESTED_DELAY:
        passing = False
        text = f"(retry in {delay:.0f} s) {text}"
    return Fault(text.strip() or "no explanation given", passing=passing and not billing, delay=delay)


def _is_billing(document: Any) -> bool:
    error = document.get("error", document) if isinstance(document, dict) else None
    if not isinstance(error, dict):
        return False
    labels = f"{error.get('type')} {error.get('code')} {error.get('details')}"
    return any(code in labels for code in _BILLING_CODES)


def _requested_delay(headers: Mapping[str, str]) -> float:
    from email.utils import mktime_tz, parsedate_tz

    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(ValueError):
            if (delay := float(headers.get(name, "")) * unit) > 0:
                return delay
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(headers.get("retry-after", "")):
            return max(0.0, mktime_tz(date) - time.time())
    return 0.0
