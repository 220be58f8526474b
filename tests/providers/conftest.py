import os

import pytest

from cyrrus.providers import faults, from_name
from tests.providers.mock import FORMATS, KEY, Server


@pytest.fixture(autouse=True)
def _no_real_settings(monkeypatch):
    """The developer's own keys, hosts and proxies stay out of the tests."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "GROQ_", "OLLAMA_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setattr(faults, "FIRST_DELAY", 0.001)


@pytest.fixture
def server():
    with Server() as server:
        yield server


@pytest.fixture(params=FORMATS)
def wire(request):
    return request.param


@pytest.fixture
def connect(server):
    def connect(vendor, model="model", **settings):
        return from_name(f"{vendor}/{model}", **{"base_url": server.url, "api_key": KEY, **settings})

    return connect
