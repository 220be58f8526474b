from datetime import date

import pytest

from cyrrus.history.dates import named_days

WEDNESDAY = date(2024, 3, 13)


@pytest.mark.parametrize(
    ("text", "first", "days"),
    [
        ("on 2023-05-08", "2023-05-08", 1),
        ("on 8 may, 2023", "2023-05-08", 1),
        ("the 8th of may", "2023-05-08", 1),
        ("march 2nd", "2024-03-02", 1),
        ("october 6, 2022", "2022-10-06", 1),
        ("i may have said it in february", "2024-02-01", 29),
        ("around june 2021", "2021-06-01", 30),
        ("yesterday", "2024-03-12", 1),
        ("the day before yesterday", "2024-03-11", 1),
        ("last night", "2024-03-12", 1),
        ("this morning", "2024-03-13", 1),
        ("two days ago", "2024-03-11", 1),
        ("on dec 14", "2023-12-14", 1),
        ("3 sept. 2022", "2022-09-03", 1),
        ("on monday", "2024-03-11", 1),
        ("last wednesday", "2024-03-06", 1),
        ("last week", "2024-03-04", 7),
        ("last month", "2024-02-01", 29),
        ("3 days ago", "2024-03-10", 1),
        ("a week ago", "2024-03-03", 7),
    ],
)
def test_named_days(text, first, days):
    start = date.fromisoformat(first).toordinal()
    assert named_days(text, WEDNESDAY) == range(start, start + days)


@pytest.mark.parametrize(
    "text",
    ["may i march on?", "a photo of jan", "31 february", "2023-13-45", "may 0000", "order 12345-01-01", ""],
)
def test_what_is_not_a_date(text):
    assert not named_days(text, WEDNESDAY)
