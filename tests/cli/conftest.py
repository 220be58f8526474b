import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import cyrrus as package

SLIDES = {
    "core_lamp": {"content": "You are a shop assistant."},
    "refunds": {"content": "Refunds take five days.", "triggers": ["refund"], "priority": 600},
    "shipping": {"content": "Parcels arrive in two days. " * 10, "triggers": ["shipping"]},
    "careers": {"content": "We are not hiring at the moment. " * 40, "triggers": ["vacancy"]},
}


class Command:
    """Runs `python -m cyrrus` in a new process, and checks how it ends."""

    def __init__(self):
        self.environment = {
            **os.environ,
            "PYTHONPATH": str(Path(package.__file__).parents[1]),
            "PYTHONIOENCODING": "utf-8",
            "COLUMNS": "160",
        }

    def argv(self, *arguments):
        if arguments and arguments[0] in ("explain", "chat", "replay"):
            arguments += ("--no-embeddings",)
        return [sys.executable, "-m", "cyrrus", *arguments]

    def __call__(self, *arguments, code=0, typed=""):
        """Standard output, or standard error if the command should fail."""
        done = subprocess.run(
            self.argv(*arguments), input=typed, capture_output=True, encoding="utf-8", env=self.environment
        )
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr
        return done.stderr if code else done.stdout

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def uninstall(self, *modules):
        Path("site").mkdir()
        Path("site/sitecustomize.py").write_text(f"import sys; sys.modules.update(dict.fromkeys({modules}))")
        self.environment["PYTHONPATH"] += os.pathsep + "site"


@pytest.fixture
def cyrrus():
    return Command()


@pytest.fixture
def slides(tmp_path):
    (tmp_path / "shop.json").write_text(json.dumps(SLIDES))
    return "shop.json"
