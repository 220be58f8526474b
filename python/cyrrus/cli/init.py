"""`cyrrus init`: a starter slide file."""

import json
import shlex
from argparse import Namespace
from pathlib import Path

from ..extras import needs_extra
from .terminal import CommandError, print_json, say


def template_path(name: str) -> Path:
    return Path(__file__).with_name("templates") / f"{name}.toml"


def run(arguments: Namespace) -> None:
    path = arguments.path
    text = _in_format_of(path, template_path(arguments.template))
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise CommandError(f"{path} already exists, and was left as it is") from None
    if arguments.json:
        print_json({"path": str(path), "template": arguments.template})
    else:
        say(f'Wrote {path}. Try: cyrrus explain {shlex.quote(str(path))} "your message"')


def _in_format_of(path: Path, template: Path) -> str:
    suffix = path.suffix.lower()
    if suffix == ".toml":
        return template.read_text(encoding="utf-8")
    from ..routing.files import load_slides

    if suffix == ".json":
        return json.dumps(load_slides(template), indent=2) + "\n"
    if suffix in (".yaml", ".yml"):
        with needs_extra("cli", "Writing YAML"):
            import yaml
        return yaml.safe_dump(load_slides(template), sort_keys=False, width=100)
    raise CommandError(f"{path}: the name must end in .toml, .yaml or .json")
