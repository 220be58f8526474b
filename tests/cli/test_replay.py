import json
import os
from pathlib import Path

import pytest

from cyrrus import Projector, get_token_counter, load_slides
from cyrrus.chat import Prompt
from cyrrus.cli.billing import Bill, CacheTerms
from cyrrus.cli.logs import read_log
from cyrrus.cli.terminal import CommandError

TURNS = [
    {"session_id": "a", "user": "I want a refund", "assistant": "Of course.", "expected": "refunds"},
    {
        "session_id": "b",
        "user": "where is [/b] my parcel",
        "assistant": "On its way.",
        "expected": "shipping",
    },
    {"session_id": "a", "user": "how long will it take?", "assistant": "Five days.", "expected": ["refunds"]},
    {"session_id": "b", "user": "is shipping free?", "assistant": "No."},
]


def write_log(records):
    Path("log.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return "log.jsonl"


async def test_replay_counts_what_a_projector_sends(cyrrus, slides):
    report = cyrrus.json("replay", slides, write_log(TURNS))
    assert sorted(os.listdir()) == ["log.jsonl", slides]
    assert (report["conversations"], report["turns"], report["turns_with_expected"]) == (2, 4, 3)
    assert report["never_fired"] == ["careers"]
    assert report["misses"] == [{"line": 2, "user": TURNS[1]["user"], "missing": ["shipping"], "sent": []}]
    for layout in ("system", "cached"):
        sent = 0
        async with Projector(
            load_slides(slides), layout=layout, memory_db_path=":memory:", embedder=False
        ) as bot:
            for turn in TURNS:
                sent += get_token_counter().count_messages(
                    await bot.build_messages(turn["user"], turn["session_id"])
                )
                await bot.record_turn(turn["session_id"], turn["user"], turn["assistant"])
        assert report["plans"][layout] == {"prompt_tokens": sent, "cached_tokens": 0, "billed_tokens": sent}


def test_the_static_prompt_is_recommended_when_the_cache_makes_it_cheapest(cyrrus, slides):
    log = write_log({"session_id": number, "user": f"shipping for order {number}"} for number in range(30))
    cached = cyrrus.json("replay", slides, log, "--cache-minimum", "300")
    assert cached["recommended"] == "static"
    assert cached["plans"]["static"]["prompt_tokens"] > 3 * cached["plans"]["system"]["prompt_tokens"]
    assert (
        cyrrus.json("replay", slides, log, "--cache-minimum", "300", "--cache-discount", "0")["recommended"]
        != "static"
    )


def test_the_lamp_is_never_missed(cyrrus, slides):
    log = write_log([{"user": "a refund", "expected": ["core_lamp", "refunds"]}])
    assert cyrrus.json("replay", slides, log)["misses"] == []


def test_the_report_for_people(cyrrus, slides):
    shown = cyrrus("replay", slides, write_log([*TURNS, {"user": "hi", "expected": "refund"}]))
    for phrase in (
        "Cheapest: layout=",
        "Never fired: careers",
        "2 of 4 turns",
        "[/b] my parcel",
        "slide file: refund.",
    ):
        assert phrase in shown


USER, REPLY = {"role": "user", "content": "né?", "expected": ["a"]}, {"role": "assistant", "content": "oui"}


@pytest.mark.parametrize(
    "records",
    [
        [{"messages": [{"role": "system", "content": "Be brief."}, USER, REPLY]}],
        [
            [
                USER,
                {"role": "assistant", "content": None, "tool_calls": []},
                {"role": "tool", "content": {}},
                REPLY,
            ]
        ],
        [{"turns": [{"role": "User", "text": "né?", "expected_slides": "a"}, REPLY]}],
        [{"messages": [USER | {"content": [{"type": "text", "text": "né?"}, {"type": "image_url"}]}, REPLY]}],
        [{"user": "né?"}, REPLY | {"expected": "a"}],
        [{"turns": [{"user": "né?", "assistant": "oui", "expected": "a"}]}],
        [USER | {"session_id": 1}, REPLY | {"session_id": 2, "content": "non"}, REPLY | {"session_id": "1"}],
    ],
)
def test_every_shape_of_log_gives_the_same_turn(records):
    text = "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    Path("log.jsonl").write_bytes(text.encode("utf-8-sig"))
    [turn] = read_log(Path("log.jsonl"))
    assert (turn.user, turn.assistant, turn.expected) == ("né?", "oui", ("a",))


def test_turns_in_one_array_keep_their_sessions():
    assert [turn.conversation for turn in read_log(Path(write_log([TURNS])))] == [1, 2, 1, 2]


async def test_a_trace_file_is_a_log():
    async with Projector.minimal(lambda messages: "ok", trace_file="trace.jsonl", embedder=False) as bot:
        for message, session in (("one", "a"), ("two", "b"), ("three", "a")):
            await bot.process(message, session)
    turns = read_log(Path("trace.jsonl"))
    assert [(turn.user, turn.conversation) for turn in turns] == [("one", 1), ("two", 2), ("three", 1)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no message from a user"),
        (b'{"user": "a"}\n{"user": "b"', "line 2, column 13"),
        (b'{"user": "caf\xe9"}', "not UTF-8"),
        (b'{"messages": ["a"], "expected": "b"}', "belongs on a user's message"),
        (b"7", "line 1: expected an object"),
        (b'{"question": "a"}', "but found question"),
        (b'{"user": "U123", "text": "a"}', "`user` beside `text`"),
        (b'{"messages": "a"}', "must be a list"),
        (b'[{"role": "customer", "content": "a"}]', "not 'customer'"),
        (b'{"role": "user", "body": "a"}', "needs `content`"),
        (b'{"user": {"id": 1}}', "must be text"),
        (b'{"user": "a", "expected": {"b": 1}}', "a slide id or a list"),
    ],
)
def test_a_bad_log_is_named(content, cause):
    Path("log.jsonl").write_bytes(content)
    with pytest.raises(CommandError, match=cause):
        read_log(Path("log.jsonl"))


SYSTEM = "word " * 399 + "word"  # with its framing, 404 tokens


def billed(terms, *systems):
    bill = Bill(terms)
    for number, system in enumerate(systems):
        prompt = Prompt([{"role": "system", "content": system}, {"role": "user", "content": str(number)}])
        prompt.cache_points = ((0, len(system)),)
        bill.add(prompt, get_token_counter().count_messages(prompt))
    return bill


@pytest.mark.parametrize(
    ("terms", "cost"),
    [
        (CacheTerms(0.9, 404), 3 * 412 - 2 * 404 * 0.9),
        (CacheTerms(0.9, 405), 3 * 412),
        (CacheTerms(0.5, 0, 1.25), 3 * 412 - 2 * 404 * 0.5 + 404 * 0.25),
        (CacheTerms(0.5, 405, 1.25), 3 * 412),
    ],
)
def test_a_repeated_prefix_is_billed_by_the_terms(terms, cost):
    assert billed(terms, SYSTEM, SYSTEM, SYSTEM).cost == pytest.approx(cost)


def test_only_what_comes_before_a_change_is_read_from_the_cache():
    assert billed(CacheTerms(0.9, 0), SYSTEM, "Word" + SYSTEM[4:]).read == 0
    assert 404 - 128 < billed(CacheTerms(0.9, 0), SYSTEM, SYSTEM + "s").read < 404
    assert billed(CacheTerms(0.9, 0, 1.25), SYSTEM, SYSTEM + "s").read == 0
