"""Manifest files, read as kubectl reads them, and objects printed as it prints them."""

import json
import math
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import yaml
from returns.pipeline import is_successful
from returns.result import Failure, Result, Success
from yaml.composer import Composer

from stoker.core.kube.kinds import Json

STDIN = "-"
_SUFFIXES = (".json", ".yaml", ".yml")
_MOST_BYTES = 32 * 2**20
# Aliases let a few lines stand for billions of values, or of characters.
_MOST_VALUES = 2_000_000
_CHARACTERS_A_VALUE = 16
_DEEPEST = 200
_TOO_DEEP = f"nested more than {_DEEPEST} deep"
_TAG = "tag:yaml.org,2002:"


class _Loader(Composer, yaml.CSafeLoader):
    """YAML 1.1 as Go reads it: dates, `=` and `12:30` are text; `y`, `n` and `1e3` are not.

    Python's composer replaces libyaml's, which ends the process on too much nesting.
    """

    def __init__(self, content: bytes) -> None:
        yaml.CSafeLoader.__init__(self, content)
        Composer.__init__(self)

    def compose_node(self, parent: Any, index: Any) -> Any:
        """An anchor may be defined again."""
        if not self.check_event(yaml.AliasEvent):
            self.anchors.pop(getattr(self.peek_event(), "anchor"), None)  # noqa: B009
        return super().compose_node(parent, index)

    def flatten_mapping(self, node: Any) -> None:
        """Entries count in their order, so `<<` beats the keys before it."""
        singles = [yaml.MappingNode(node.tag, [entry]) for entry in node.value]
        for single in singles:
            super().flatten_mapping(single)
        node.value = list({str(k.value): (k, v) for one in singles for k, v in one.value}.values())

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (LookupError, AttributeError, TypeError, ValueError):
            problem = f"this is not a !!{node.tag.removeprefix(_TAG)}"
            raise yaml.MarkedYAMLError(None, None, problem, node.start_mark) from None


class _Dumper(yaml.CSafeDumper):
    """Quotes whatever either Python or Go would read as something other than text."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Loader.yaml_implicit_resolvers = {
    first: [(tag, form) for tag, form in resolvers if tag.endswith(("bool", "null", "merge"))]
    for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
}
for _user in (_Loader, _Dumper):
    for _name, _form, _first in (
        ("bool", "[yYnN]", "yYnN"),
        ("int", "[-+]?(0b[01]+|0o?[0-7]+|0x[0-9a-fA-F]+|0|[1-9][0-9_]*)", "-+0123456789"),
        ("float", r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]{1,2})?", "-+.0123456789"),
    ):
        _user.add_implicit_resolver(_TAG + _name, re.compile(f"{_form}$"), list(_first))
_Loader.bool_values = {**yaml.CSafeLoader.bool_values, "y": True, "n": False}
_Dumper.add_representer(
    str,
    lambda dumper, text: dumper.represent_scalar(f"{_TAG}str", text, "|" if "\n" in text else None),
)


def read_manifests(source: str | Path) -> Result[list[Json], str]:
    """The objects in a file, a folder or `-` (standard input), or why it cannot be read."""
    objects: list[Json] = []
    for name in manifest_files(source):
        try:
            found = parse_manifests(_content(name))
        except OSError as error:
            return Failure(f"{name}: {error.strerror}")
        if not is_successful(found):
            return Failure(f"{name}: {found.failure()}")
        objects += found.unwrap()
    return Success(objects)


def parse_manifests(content: bytes) -> Result[list[Json], str]:
    if len(content) > _MOST_BYTES:
        return Failure(f"larger than {_MOST_BYTES >> 20} MiB")
    budget = iter(range(_MOST_VALUES))
    try:
        documents = [_plain(each, budget, 0) for each in _documents(content) if each is not None]
        return Success([each for document in documents for each in _unlisted(document)])
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        return Failure(_one_line(error))


def manifest_files(source: str | Path) -> list[str]:
    """The files that `source` stands for: itself, or a folder's JSON and YAML files."""
    if str(source) == STDIN or not Path(source).is_dir():
        return [str(source)]
    return sorted(str(path) for path in Path(source).iterdir() if path.suffix in _SUFFIXES)


def as_yaml(objects: Iterable[Json]) -> str:
    return yaml.dump_all(objects, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


def as_json(objects: Iterable[Json]) -> str:
    """The objects as one JSON `List`."""
    whole = {"apiVersion": "v1", "kind": "List", "items": list(objects)}
    return json.dumps(whole, indent=2, ensure_ascii=False) + "\n"


def _content(name: str) -> bytes:
    with open(sys.stdin.fileno() if name == STDIN else name, "rb", closefd=name != STDIN) as file:
        return file.read(_MOST_BYTES + 1)


def _documents(content: bytes) -> list[Any]:
    """JSON comes first, since YAML reads neither its surrogate pairs nor a stream of objects."""
    try:
        return list(_json_stream(content.decode("utf-8-sig")))
    except ValueError:
        return list(yaml.load_all(content, _Loader))


def _json_stream(text: str) -> Iterator[Any]:
    rest = text.lstrip()
    while rest:
        document, end = json.JSONDecoder().raw_decode(rest)
        yield document
        rest = rest[end:].lstrip()


def _plain(value: Any, budget: Iterator[int], depth: int) -> Any:
    """The value as JSON, with aliases copied out, keys as text and `2.0` as 2, as in kubectl."""
    extra = len(value) // _CHARACTERS_A_VALUE if isinstance(value, str) else 0
    if next(islice(budget, extra, None), None) is None:
        raise ValueError(f"more than {_MOST_VALUES:,} values, or their worth of text")
    if depth > _DEEPEST:
        raise ValueError(_TOO_DEEP)
    match value:
        case dict():
            return {
                _key(_plain(key, budget, depth)): _plain(item, budget, depth + 1)
                for key, item in value.items()
            }
        case list():
            return [_plain(item, budget, depth + 1) for item in value]
        case float() if value.is_integer():
            return int(value)
        case str():
            return value.encode(errors="replace").decode()
        case float() if not math.isfinite(value):
            raise ValueError(f"{value} is not a number that JSON has")
        case None | int() | float():
            return value
        case _:
            raise ValueError(f"a value of type {type(value).__name__} has no JSON form")


def _key(key: Any) -> str:
    return key if isinstance(key, str) else json.dumps(key)


def _unlisted(document: Any) -> list[Json]:
    if not isinstance(document, dict):
        raise ValueError("expected Kubernetes objects, each with an apiVersion and a kind")
    if isinstance(document.get("items"), list) and str(document.get("kind")).endswith("List"):
        implied = {"apiVersion": document.get("apiVersion"), "kind": document["kind"][:-4]}
        return [implied | each for item in document["items"] for each in _unlisted(item)]
    return [document]


def _one_line(error: Exception) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        mark = error.problem_mark
        return f"line {mark.line + 1}, column {mark.column + 1}: {error.problem}"
    return _TOO_DEEP if isinstance(error, RecursionError) else str(error).splitlines()[0]
