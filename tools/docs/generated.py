"""The parts of the manual that are written from the code, between marks that name them."""

import re
from pathlib import Path

from msgspec import inspect, json

from stoker.app.cli.commands.run import command
from stoker.app.cli.flags.run import WITHOUT_EFFECT
from stoker.core.api.connect_spec import ConnectSpec
from stoker.core.api.schedule import ScheduleSpec
from stoker.core.api.spec import Spec
from stoker.core.api.spec_pods import PodSettings
from tools.docs.diagram import diagram

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
_PART = re.compile(r"(<!-- generated: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)
_SHARED = {field.encode_name for field in inspect.type_info(PodSettings).fields}


def _fields(node, path=""):
    if isinstance(node, inspect.Metadata):
        notes = node.extra_json_schema or {}
        if "description" in notes:
            example = "".join(f"`{json.encode(e).decode()}`" for e in notes.get("examples", ()))
            yield f"| `{path}` | {notes['description']} | {example} |"
        yield from _fields(node.type, path)
    elif isinstance(node, inspect.StructType):
        for field in node.fields:
            if not (
                node.cls is not PodSettings
                and issubclass(node.cls, PodSettings)
                and field.encode_name in _SHARED
            ):
                yield from _fields(field.type, f"{path}.{field.encode_name}".removeprefix("."))
    elif isinstance(node, inspect.UnionType):
        yield from _fields(node.types[0], path)
    elif isinstance(node, inspect.DictType):
        yield from _fields(node.value_type, f"{path}.*")
    elif isinstance(node, inspect.CollectionType):
        yield from _fields(node.item_type, f"{path}[]")


def _table(shape):
    return "\n".join(
        ["| Field | Meaning | Example |", "|---|---|---|", *_fields(inspect.type_info(shape))]
    )


def _flags():
    def row(option):
        default = f"`{option.default}`" if option.show_default else ""
        return f"| `{option.opts[0]}` | {default} | {option.help} |"

    rows = (row(option) for option in command.params if not option.hidden)
    return "\n".join(["| Flag | Default | Meaning |", "|---|---|---|", *sorted(rows)])


_WRITERS = {
    "states": diagram,
    "flags": _flags,
    "idle flags": lambda: ", ".join(f"`--{name}`" for name in WITHOUT_EFFECT) + ".",
    "application fields": lambda: _table(Spec),
    "pod fields": lambda: _table(PodSettings),
    "schedule fields": lambda: _table(ScheduleSpec),
    "connect fields": lambda: _table(ConnectSpec),
}


def regenerated(text):
    return _PART.sub(lambda part: f"{part[1]}{_WRITERS[part[2]]()}\n{part[3]}", text)
