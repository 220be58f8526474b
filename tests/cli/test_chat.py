import json
import socket

import pytest


@pytest.fixture
def model(ollama_url):
    return "--model", "ollama/smol", "--base-url", ollama_url, "--max-tokens", "4"


@pytest.mark.server
def test_a_chat_continues_after_a_restart(cyrrus, slides, model):
    shown = cyrrus(
        "chat", slides, *model, typed="My name is Sam. I want a refund.\n\n/trace\n/quit\nunread\n"
    )
    assert 'triggered by "refund"' in shown
    [line] = cyrrus("chat", slides, *model, "--json", typed="What is my name?\n").splitlines()
    turn = json.loads(line)
    assert turn["reply"]
    assert "Sam" in turn["messages"][0]["content"]
    assert [message["role"] for message in turn["messages"]] == ["system", "user", "assistant", "user"]
    assert turn["messages"][2]["content"].strip() in shown


@pytest.mark.server
def test_the_demo_gets_real_replies(cyrrus, model):
    real, scripted = (
        [turn["reply"] for turn in cyrrus.json("demo", *given)["turns"]] for given in (model, ())
    )
    assert all(real)
    assert real != scripted


def test_a_model_that_cannot_be_reached_fails_the_chat(cyrrus, slides):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        arguments = "chat", slides, "--model", "ollama/smol", "--base-url", f"http://{address}"
        assert address in cyrrus(*arguments, typed="hello\n", code=1)
