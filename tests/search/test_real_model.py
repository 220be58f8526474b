"""The default model, and what happens to a process around it."""

import os
import shutil
import socket
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from cyrrus import IntentRouter
from cyrrus.search import models, onnx
from cyrrus.search.encoder import resolve_encoder
from cyrrus.search.query import Query

PRELUDE = """
import asyncio, os, sys
from cyrrus.search import models
from cyrrus.search.encoder import resolve_encoder
encoder = resolve_encoder("auto")
"""


def run(program, **environment):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(program)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture
def model_folder():
    return onnx.download(models.DEFAULT_MODEL)


def test_nothing_loads_before_first_use():
    assert run("print({'numpy', 'fastembed', 'onnxruntime'} & set(sys.modules))").stdout == "set()\n"


@pytest.mark.model
async def test_paraphrases_are_close_whatever_their_batch():
    encoder = resolve_encoder("auto")
    question, answer, other = await encoder.encode(
        ["I want my money back", "refund please", "is it raining?"]
    )
    assert question @ answer > question @ other + 0.3
    assert (await encoder.encode(["refund please"]) == answer).all()


@pytest.mark.model
async def test_the_english_model_is_not_asked_about_other_scripts():
    encoder = resolve_encoder("auto")
    assert await Query("北京天气怎么样").vector(encoder) is None
    assert await Query("a café near 北京 station").vector(encoder) is not None


@pytest.mark.model
@pytest.mark.parametrize(
    ("text", "is_read"),
    [
        ("quién ganó el partido", False),
        ("meine Katze ist krank", False),
        ("rytoj šalta žiema", False),
        ("flights to Rio de Janeiro", True),
        ("CI broken, MIT licence", True),
        ("café latte", True),
    ],
)
def test_the_english_model_is_not_asked_about_other_languages(text, is_read):
    assert resolve_encoder("auto").reads(text) is is_read


@pytest.mark.model
async def test_spanish_examples_do_not_draw_every_spanish_message():
    examples = {
        "refund": ["quiero que me devuelvan el dinero", "cómo pido un reembolso", "devolver un producto"],
        "delivery": ["dónde está mi paquete", "mi pedido no ha llegado", "cuánto tarda el envío"],
    }
    router = IntentRouter({name: {"content": name, "examples": texts} for name, texts in examples.items()})
    for text in ("cuéntame un chiste", "mi gato está enfermo", "receta para paella", "buena película"):
        assert await router.route(text) == ([], [])
    assert [slide.id for slide in (await router.route("el paquete no llega"))[0]] == ["delivery"]


@pytest.mark.model
async def test_a_declined_topic_does_not_return_as_the_second_best_match():
    examples = {
        "refund": ["I want my money back", "how do I get a refund", "return this item", "I was overcharged"],
        "delivery": [
            "where is my parcel",
            "my order has not arrived",
            "how long does shipping take",
            "track my order",
        ],
        "hours": ["when do you open", "are you open on Sunday", "what time do you close"],
    }
    router = IntentRouter({name: {"content": name, "examples": texts} for name, texts in examples.items()})
    slides, declined = await router.route("I don't want a refund, where's my stuff")
    assert ([slide.id for slide in slides], declined) == (["delivery"], ["refund"])


@pytest.mark.model
async def test_a_folder_is_known_by_its_weights(model_folder):
    first, second = (
        resolve_encoder(shutil.copytree(model_folder, name)) for name in ("first", Path("second"))
    )
    assert (await first.encode(["hello"]) == await resolve_encoder("auto").encode(["hello"])).all()
    assert await second.ready()
    assert first.identity == second.identity
    with open("second/onnx/model_quantized.onnx", "ab") as weights:  # noqa: ASYNC230
        weights.write(b"retrained")
    assert onnx.fingerprint(Path("second")) != first.identity


@pytest.mark.model
async def test_a_model_that_cannot_load_is_reported_once_and_tried_again(model_folder, monkeypatch, caplog):
    encoder = resolve_encoder(Path("late"))
    assert await encoder.encode(["a"]) is await encoder.encode(["b"]) is None
    [record] = [record for record in caplog.records if record.name == "cyrrus"]
    assert "late has none of" in record.getMessage()

    shutil.copytree(model_folder, "late")
    monkeypatch.setattr(models, "RETRY_AFTER", 0)
    assert not await encoder.ready()  # no turn waits for a second attempt
    encoder._model._attempt.outcome.result()
    assert await encoder.ready()


@pytest.mark.model
def test_a_silent_hub_holds_up_neither_turns_nor_exit(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as hub:
        done = run(
            """
            models.LOAD_PATIENCE = 2
            print([asyncio.run(encoder.encode(["hello"])) for _ in range(100)] == [None] * 100)
            """,
            HF_ENDPOINT=f"http://127.0.0.1:{hub.getsockname()[1]}",
            HF_HUB_CACHE=str(tmp_path),
        )
    assert done.stdout == "True\n"
    assert done.stderr.count("Searching by words alone") == 1


@pytest.mark.model
@pytest.mark.skipif(sys.platform != "linux", reason="forks, and reads /proc")
def test_memory_stays_low_and_a_forked_child_can_embed(model_folder):
    done = run("""
        rows = asyncio.run(encoder.encode(["北 . " * 1000] * 8 + ["hello"]))
        if not os.fork():
            os._exit(0 if (asyncio.run(encoder.encode(["hello"])) == rows[-1]).all() else 1)
        assert os.wait()[1] == 0
        print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
    """)
    assert int(done.stdout) * 1024 < 240e6


@pytest.mark.model
def test_exit_is_clean_while_the_model_and_the_graph_are_busy(model_folder):
    done = run("""
        import numpy as np
        from cyrrus.search.vectors import VectorIndex

        async def main():
            await encoder.ready()
            backlog = asyncio.create_task(encoder.encode(["some words"] * 1_000_000))
            await asyncio.sleep(0.1)

        index = VectorIndex()
        index.add(range(200_000), np.random.default_rng(0).random((200_000, 64), np.float32))
        asyncio.run(main())
        print(index.is_building)
    """)
    assert (done.stdout, done.stderr) == ("True\n", "")
