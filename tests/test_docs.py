"""The manual's programs run, a page at a time, and its links lead somewhere."""

import ast
import asyncio
import inspect
import re
from pathlib import Path

import pytest

import cyrrus
from tests.support import Model

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def programs(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.server
@pytest.mark.parametrize("page", list(filter(programs, PAGES)), ids=lambda page: page.name)
def test_the_programs_run(page, ollama_url, postgres_dsn, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", ollama_url)
    monkeypatch.setenv("DATABASE_URL", postgres_dsn)
    namespace = {"__name__": "manual", "my_llm": Model()}
    loop = asyncio.new_event_loop()
    try:
        for program in programs(page):
            result = eval(compile(program, page.name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), namespace)
            if inspect.iscoroutine(result):
                loop.run_until_complete(result)
    finally:
        loop.run_until_complete(loop.shutdown_asyncgens())
        loop.close()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_other_pages_lead_somewhere(page):
    targets = re.findall(r"\]\(([\w./-]+\.(?:md|py|svg))(?:#[\w-]*)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_page_names_every_export_and_argument():
    words = set(re.findall(r"\w+", (ROOT / "docs" / "api.md").read_text(encoding="utf-8")))
    assert {*cyrrus.__all__, *inspect.signature(cyrrus.Projector).parameters} - words == set()
