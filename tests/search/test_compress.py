import json

import pytest

from cyrrus.search.compress import ExtractiveCompressor

compress = ExtractiveCompressor().compress

SHOP = (
    "Welcome to the shop. Shipping takes five days. We were founded in 1990. "
    "Refunds are paid within a week. The shop sells hats. A refund needs the receipt."
)


@pytest.mark.parametrize(
    ("text", "query", "limit", "expected"),
    [
        (SHOP, "how do I get a refund?", 2, "Refunds are paid within a week. A refund needs the receipt."),
        (SHOP, "what is the zebra?", 2, "Welcome to the shop. Shipping takes five days."),
        (SHOP, "", 1, "Welcome to the shop."),
        ("Hi. When do you open? At nine. Bye.", "opening hours", 2, "When do you open? At nine."),
        ("Rain. Rain. Rain. Rain stops at six.", "rain", 2, "Rain. Rain stops at six."),
        ("上海有雨。北京天气晴。广州很热。", "北京的天气", 1, "北京天气晴。"),
        ("oslo: 3\nrome: 19\nlima: 22", "weather in Rome", 1, "rome: 19"),
        ("hats,4\nhelmets,77\npumps,3\nbells,9", "helmets", 2, "helmets,77\npumps,3"),
        ("[1] Hats are in. [2] Pumps are out.", "pumps", 1, "[2] Pumps are out."),
        ("Short.\n  Kept as it is.", "anything", 3, "Short.\n  Kept as it is."),
        ("", "anything", 3, ""),
    ],
)
def test_keeps_the_closest_sentences_in_order(text, query, limit, expected):
    assert compress(text, query, max_sentences=limit) == expected


ROWS = [*({"item": f"part {n}", "left": n} for n in range(50)), {"item": "helmet", "left": 77}]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (ROWS, '{"item": "helmet", "left": 77}'),
        ({"page": 1, "results": ROWS}, 'results: {"item": "helmet", "left": 77}'),
        ({row["item"]: row["left"] for row in ROWS}, "helmet: 77"),
        ({"text": f"{SHOP} {SHOP} {SHOP} Helmets are back."}, "text: Helmets are back."),
        (ROWS[-3:], json.dumps(ROWS[-3:])),
    ],
)
def test_json_is_cut_by_records(value, expected):
    assert compress(json.dumps(value), "any helmets?", 1) == expected


def test_finds_one_sentence_in_a_megabyte():
    filler = " ".join(f"Parcel {number} is on its way." for number in range(20_000))
    assert compress(f"{filler} The parcel to Oslo is lost. {filler}", "my Oslo parcel", 1).endswith(
        "is lost."
    )


def test_refuses_to_keep_nothing():
    with pytest.raises(ValueError, match="max_sentences"):
        compress(SHOP, "hats", 0)
