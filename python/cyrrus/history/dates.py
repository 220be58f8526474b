"""The days that a question names."""

import calendar
import re
from datetime import date, timedelta

# Not from `calendar`, whose names follow the locale.
_MONTH = "january|february|march|april|may|june|july|august|september|october|november|december"
_WEEKDAY = "monday|tuesday|wednesday|thursday|friday|saturday|sunday"
_MONTHS, _WEEKDAYS = [month[:3] for month in _MONTH.split("|")], _WEEKDAY.split("|")
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_DAYS_AGO = {
    "day before yesterday": 2,
    "yesterday": 1,
    "last night": 1,
    "earlier today": 0,
    "this morning": 0,
    "this afternoon": 0,
}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30}

#: Words that place an event in time.
TIME_WORDS = " ".join(
    ["yesterday today tonight tomorrow recently ago since last next week weekend month year", *_WEEKDAYS]
)

_ISO = re.compile(r"\b(\d{4})-(\d\d)-(\d\d)\b")
_WRITTEN = re.compile(
    r"\b(?:(?P<cue>in|during|last|of) |(?P<before>\d\d?)(?:st|nd|rd|th)? (?:of )?)?"
    rf"(?:(?P<month>{_MONTH})\b|(?P<short>sept|{'|'.join(_MONTHS)})\b\.?)"
    r"(?: (?P<after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? ?(?P<year>\d{4})\b)?"
)
_RELATIVE = re.compile(
    rf"\b(?:{'|'.join(_DAYS_AGO)}|last (?P<last>week|month)|(?:last|on) (?P<weekday>{_WEEKDAY})"
    rf"|(?P<count>\d\d?|{'|'.join(_COUNTS)}) (?P<unit>day|week|month)s? ago)\b"
)


def named_days(text: str, today: date) -> range:
    """The ordinals of the first day, week or month that lower-case `text` names. Empty if it names none."""
    try:
        if match := _ISO.search(text):
            return _span(date(*map(int, match.groups())), 1)
        for match in _WRITTEN.finditer(text):
            # Alone, "may" and "march" are verbs, and without a number "jan" is a name.
            if match["before"] or match["after"] or match["year"] or (match["cue"] and match["month"]):
                return _written(match, today)
    except ValueError:  # there is no such day
        return range(0)
    return _relative(match, today) if (match := _RELATIVE.search(text)) else range(0)


def _written(match: re.Match[str], today: date) -> range:
    month = _MONTHS.index((match["month"] or match["short"])[:3]) + 1
    day = int(match["before"] or match["after"] or 0)
    year = int(match["year"] or today.year - ((month, day) > (today.month, today.day)))
    return _span(date(year, month, day), 1) if day else _month(year, month)


def _relative(match: re.Match[str], today: date) -> range:
    if match["last"] == "week":
        return _span(today - timedelta(today.weekday() + 7), 7)
    if match["last"] == "month":
        last = today - timedelta(today.day)
        return _month(last.year, last.month)
    if match["weekday"]:
        return _span(today - timedelta((today.weekday() - _WEEKDAYS.index(match["weekday"])) % 7 or 7), 1)
    if match["unit"]:
        length, count = _UNIT_DAYS[match["unit"]], _COUNTS.get(match["count"]) or int(match["count"])
        return _span(today - timedelta(count * length + length // 2), length)
    return _span(today - timedelta(_DAYS_AGO[match[0]]), 1)


def _month(year: int, month: int) -> range:
    return _span(date(year, month, 1), calendar.monthrange(year, month)[1])


def _span(first: date, days: int) -> range:
    return range(first.toordinal(), first.toordinal() + days)
