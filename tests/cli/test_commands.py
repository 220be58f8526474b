import os
import subprocess
from pathlib import Path

import pytest

from cyrrus import Projector, __version__, get_token_counter, load_slides
from cyrrus.cli.arguments import TEMPLATES


def outcomes(turn):
    return {slide["id"]: slide["outcome"] for slide in turn["slides"]}


def test_version(cyrrus):
    assert cyrrus("--version") == f"cyrrus {__version__}\n"


def test_the_demo_routes_remembers_and_saves(cyrrus):
    demo = cyrrus.json("demo")
    turns = demo["turns"]
    assert outcomes(turns[1])["shipping"] == outcomes(turns[2])["shipping"] == "sent"
    assert outcomes(turns[3])["sizing"] == "sent"
    assert outcomes(turns[4]).items() >= {"safety": "sent", "returns": "declined"}.items()
    assert outcomes(turns[-1])["mem_user_name"] == "sent"
    counted = sum(get_token_counter().count_messages(turn["messages"]) for turn in turns)
    assert demo["prompt_tokens"] == counted < demo["static_prompt_tokens"] / 2
    assert os.listdir() == []


def test_only_tables_need_the_extra(cyrrus, slides):
    cyrrus.uninstall("rich", "yaml", "numpy", "fastembed")
    assert "static prompt" in cyrrus("demo")
    assert outcomes(cyrrus.json("explain", slides, "a refund")) == {"refunds": "sent"}
    assert "'cli' extra" in cyrrus("explain", slides, "a refund", code=1)


@pytest.mark.parametrize("template", TEMPLATES)
def test_init_writes_the_same_valid_slides_in_every_format(cyrrus, template):
    cyrrus("init", "--template", template)
    for name in ("a.yaml", "a.json"):
        assert cyrrus.json("init", name, "--template", template)["path"] == name
        assert load_slides(name) == load_slides("slides.toml")
    assert Projector(load_slides("slides.toml"), embedder=False).lamp


def test_init_never_overwrites(cyrrus):
    Path("slides.toml").write_text("mine")
    assert "already exists" in cyrrus("init", code=1)
    assert Path("slides.toml").read_text() == "mine"


async def test_explain_gives_the_exact_messages(cyrrus, slides):
    message = "Refunds, shipping or a vacancy?"
    turn = cyrrus.json("explain", slides, message, "--budget", "100", "--layout", "cached")
    assert os.listdir() == [slides]
    assert outcomes(turn) == {"refunds": "sent", "shipping": "sent", "careers": "dropped"}
    async with Projector(load_slides(slides), None, 100, layout="cached", embedder=False) as bot:
        assert turn["messages"] == await bot.build_messages(message, "new")


def test_explain_shows_words_budget_and_messages(cyrrus, slides):
    shown = cyrrus("explain", slides, "and shipping?", "--after", "I want a refund")
    for phrase in ('triggered by "shipping"', "of 800 tokens", "Refunds take five days."):
        assert phrase in shown


def test_explain_routes_a_tool_slide_without_its_handler(cyrrus):
    Path("tool.toml").write_text(
        '[core_lamp]\ncontent="Hi"\n[sky]\ntype="tool"\nhandler="sky"\ntriggers="rain"'
    )
    assert outcomes(cyrrus.json("explain", "tool.toml", "will it rain?")) == {"sky": "sent"}


def test_text_is_never_markup_or_an_escape(cyrrus):
    Path("odd.json").write_text(
        '{"core_lamp": {"content": "a\\u009bb"}, "[/b]:fire:": {"content": "x", "triggers": "hi"}}'
    )
    shown = cyrrus("explain", "odd.json", "hi [/red] \x1b[2J \u202e")
    assert "[/b]:fire:" in shown
    assert r"a\x9bb" in shown
    assert r"hi [/red] \x1b[2J \u202e" in shown


def test_a_terminal_without_unicode_gets_escapes(cyrrus, slides):
    cyrrus.environment["PYTHONIOENCODING"] = "ascii"
    assert r"refund \u4e2d" in cyrrus("explain", slides, "refund 中")


def test_a_closed_pipe_is_not_an_error_message(cyrrus):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(cyrrus.argv("demo"), env=cyrrus.environment, **pipes) as demo:
        demo.stdout.close()
        assert demo.stderr.read() == b""


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ([], 2, "COMMAND"),
        (["init", "slides.txt"], 1, "must end in .toml, .yaml or .json"),
        (["init", "nowhere/slides.toml"], 1, "No such file"),
        (["explain", "absent.json", "hi"], 1, "absent.json"),
        (["explain", "typo.json", "hi"], 1, "did you mean 'triggers'"),
        (["explain", "shop.json", " "], 2, "MESSAGE: is empty"),
        (["explain", "shop.json", "hi", "--budget", "-1"], 2, "whole number of 0 or more"),
        (["replay", "shop.json", "absent.jsonl"], 1, "absent.jsonl"),
        (["replay", "shop.json", "log", "--cache-discount", "90"], 2, "from 0 to 1"),
        (["chat", "shop.json", "--model", "llama3.2"], 1, "provider/name"),
        (["memory", "list"], 1, "no database at slides_memory.db"),
        (["memory", "list", "--db", "shop.json"], 1, "shop.json"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing_behind(cyrrus, slides, arguments, code, cause):
    Path("typo.json").write_text('{"core_lamp": {"content": "Hi"}, "a": {"content": "x", "trigger": "y"}}')
    assert cause in cyrrus(*arguments, code=code)
    assert sorted(os.listdir()) == [slides, "typo.json"]
