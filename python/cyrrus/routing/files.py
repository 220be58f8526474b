"""Reads slides from JSON, YAML and TOML files."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ..errors import ConfigError
from ..extras import needs_extra
from .config import LIST_FIELDS, NUMBER_FIELDS, TEXT_FIELDS, parse_slides

# The comma of 1,000 is no separator.
_COMMA = re.compile(r"(?<!\d),|,(?!\d)")


def load_slides(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The checked config in a UTF-8 file. A `ConfigError` names the file, the slide and the field."""
    file = Path(path)
    parse = _PARSERS.get(file.suffix.lower())
    if parse is None:
        raise ConfigError(f"{file}: the name of a slide file must end in {', '.join(_PARSERS)}")
    try:
        config = _slides(parse(file.read_text(encoding="utf-8-sig")))
        parse_slides(config, count=len)
    except UnicodeDecodeError as error:
        raise ConfigError(f"{file}: the file is not UTF-8 text; save it as UTF-8 ({error})") from error
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{file}: {error}") from error
    return config


class _Table(dict[Any, Any]):
    """A mapping that remembers a key written twice, of which a parser would keep only the last."""

    repeated: object = None

    def __init__(self, pairs: Iterable[tuple[Any, Any]] = ()) -> None:
        for key, value in pairs:
            if key in self and not str(key).startswith("_"):
                self.repeated = key
            self[key] = value


class _Decimal(float):
    """A number that remembers its spelling, because the trigger 3.10 is not 3.1."""

    def __init__(self, written: str) -> None:
        self.written = written


def _slides(document: object) -> dict[str, Any]:
    if not isinstance(document, dict) or not document:
        raise ConfigError("the file must hold a mapping from ids to slides")
    if (slide_id := getattr(document, "repeated", None)) is not None:
        raise ConfigError(f"slide {slide_id!r} is a duplicate: the id is used twice")
    return {slide_id: _slide(slide_id, fields) for slide_id, fields in document.items()}


def _slide(slide_id: object, fields: object) -> object:
    if not isinstance(fields, dict):
        return fields
    if (name := getattr(fields, "repeated", None)) is not None:
        raise ConfigError(f"slide {slide_id!r}: {name!r} is a duplicate: the field is given twice")
    if not str(slide_id).startswith("_"):
        for name, value in fields.items():
            if problem := _slip(str(name), value):
                raise ConfigError(f"slide {slide_id!r}: {name!r} {problem}")
    return {name: _texts(value) if name in LIST_FIELDS else value for name, value in fields.items()}


def _slip(name: str, value: object) -> str | None:
    """What is wrong with a field that parses, but would silently keep a slide from firing."""
    if name in LIST_FIELDS and name != "examples" and isinstance(value, str) and _COMMA.search(value):
        return 'has a comma, so it needs a list: ["a", "b"] for two phrases, or ["a, b"] for one'
    is_slide = isinstance(value, dict) and "content" in value and ("triggers" in value or "examples" in value)
    if is_slide and not name.startswith("_"):
        return "is a slide inside a slide: move it to the top level, or start its name with _ if it is data"
    return None


def _texts(value: object) -> object:
    """Read `triggers = 404` as `triggers = ["404"]`."""
    if value is None or isinstance(value, dict):
        return value
    items = value if isinstance(value, list) else [value]
    return [str(item) if type(item) is int else getattr(item, "written", item) for item in items]


def _parse_json(text: str) -> object:
    return json.loads(text, object_pairs_hook=_Table, parse_float=_Decimal)


def _parse_toml(text: str) -> object:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    try:
        return tomllib.loads(text, parse_float=_Decimal)
    except tomllib.TOMLDecodeError as error:
        # The message for a duplicate key does not name the key, but the line does.
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else text.rpartition("\n")[2]
        raise ConfigError(f"{error}: {line[:80]!r}") from error


def _parse_yaml(text: str) -> object:
    with needs_extra("cli", "Reading YAML"):
        import yaml

    class Loader(yaml.SafeLoader):
        pass

    def keep_as_written(node: yaml.Node) -> None:
        """To YAML, `no` is false, `010` is eight and `3.10` is 3.1."""
        if isinstance(node, yaml.ScalarNode) and node.value:
            node.tag = Loader.DEFAULT_SCALAR_TAG

    def construct_table(loader: Loader, node: yaml.MappingNode) -> _Table:
        # Taken before merging, since a slide may override what it merges in.
        own = _Table((key.value, None) for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        loader.flatten_mapping(node)
        for key, value in node.value:
            keep_as_written(key)
            if key.value in LIST_FIELDS and isinstance(value, yaml.SequenceNode):
                for item in value.value:
                    keep_as_written(item)
            elif key.value in (*LIST_FIELDS, *TEXT_FIELDS) and not value.tag.endswith(":null"):
                keep_as_written(value)
            elif key.value in NUMBER_FIELDS and str(value.value).isdecimal():
                # To YAML, a priority of `050` is forty, and `090` is text.
                value.tag, value.value = "tag:yaml.org,2002:int", str(int(value.value))
        table = _Table(loader.construct_mapping(node, deep=True).items())
        table.repeated = own.repeated
        return table

    Loader.add_constructor(Loader.DEFAULT_MAPPING_TAG, construct_table)
    try:
        return yaml.load(text, Loader)
    except yaml.YAMLError as error:
        raise ConfigError(str(error)) from error


_PARSERS: dict[str, Callable[[str], object]] = {
    ".json": _parse_json,
    ".yaml": _parse_yaml,
    ".yml": _parse_yaml,
    ".toml": _parse_toml,
}
