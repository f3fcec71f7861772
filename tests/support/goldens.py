"""Long expected values, kept as files. `UPDATE_GOLDEN=1 make test-core` rewrites them."""

import os
from functools import cache
from pathlib import Path

import msgspec
import yaml

FOLDER = Path(__file__).parents[1] / "core" / "golden"


@cache
def _stored(file):
    return yaml.load((FOLDER / f"{file}.yaml").read_text(), yaml.CSafeLoader) or {}


def assert_golden(file, case, value):
    plain = msgspec.json.decode(msgspec.json.encode(value))
    if os.environ.get("UPDATE_GOLDEN"):
        (FOLDER / f"{file}.yaml").touch()
        _stored(file)[case] = plain
        text = yaml.dump(_stored(file), sort_keys=False, default_flow_style=None, width=150)
        (FOLDER / f"{file}.yaml").write_text(text)
    assert plain == _stored(file)[case]
