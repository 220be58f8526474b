import ast
import os
from importlib.metadata import version
from pathlib import Path

import pytest

import cyrrus
from cyrrus import _kernels
from tests.support import run_python


def test_the_kernels_are_the_ones_that_were_asked_for():
    wants_native = os.environ.get("CYRRUS_PURE_PYTHON", "0") == "0"
    assert wants_native == cyrrus.NATIVE
    for kernel in (_kernels.BpeCounter, _kernels.Matcher, _kernels.solve_knapsack):
        assert (kernel is getattr(_kernels._native, kernel.__name__)) == wants_native


def test_the_exports_agree_at_run_time_and_for_type_checkers():
    tree = ast.parse(Path(cyrrus.__file__).read_text(encoding="utf-8"))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and node.level]
    assert {alias.name: f".{node.module}" for node in imports for alias in node.names} == cyrrus._HOMES
    assert sorted(cyrrus.__all__) == sorted(cyrrus._HOMES)
    assert all(getattr(cyrrus, name) is not None for name in cyrrus.__all__)
    with pytest.raises(AttributeError):
        _ = cyrrus.Slides


def test_the_version_comes_from_cargo():
    assert cyrrus.__version__ == version("cyrrus-rs")


def test_a_turn_imports_no_heavy_library():
    output = run_python("""
        import sys, cyrrus
        print("asyncio" in sys.modules)
        cyrrus.Projector.minimal(lambda messages: "ok", embedder=False).ask("my name is Ada")
        print(sorted({"aiohttp", "asyncpg", "numpy", "rich", "tiktoken", "yaml"} & set(sys.modules)))
    """)
    assert output.split() == ["False", "[]"]
