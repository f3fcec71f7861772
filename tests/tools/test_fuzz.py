"""No parser raises on any input. The inputs are seeded, so a failure can be repeated."""

import re
from pathlib import Path
from random import Random

import pytest
from msgspec import json

from tools.bench import parsers
from tools.bench.parsers import PARSERS

TRIES = 600
TOKEN = re.compile(r"\w+|.", re.DOTALL)
ODD_TEXTS = (
    *"\0\t\n\r \"'\\$%(),./:=@[]{}*-é²٣İ\N{GRINNING FACE}",
    *("", "0", "-1", "9" * 20, "9" * 5000, "1e999", "nan", "${spark.a}", "$(A)", "\\ud800"),
)
ODD_VALUES = (None, True, 0, -1, 2**63, 1.5, [], {}, [None], [[]], [{}], {"a": None}, *ODD_TEXTS)


def changed_text(text, tokens, random):
    parts = TOKEN.findall(text)
    for _ in range(random.randint(1, 4)):
        start = random.randint(0, len(parts))
        end = start + random.choice((0, 1, 1, 5))
        choices = ([], parts[start:end] * 3, [random.choice(tokens)], [random.choice(ODD_TEXTS)])
        parts[start:end] = random.choice(choices)
    return "".join(parts)


def places_in(value):
    """Each map or list in a JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


def changed_json(text, tokens, random):
    """Changing the text would seldom leave JSON, and so seldom get past the first decoder."""
    value = json.decode(text)
    holder, key = random.choice(list(places_in(value)))
    if isinstance(holder[key], str) and random.random() < 0.7:
        holder[key] = changed_text(holder[key], tokens, random)
    else:
        holder[key] = random.choice(ODD_VALUES)
    return json.encode(value).decode()


def inputs_for(name):
    parser, random = PARSERS[name], Random(name)
    tokens = TOKEN.findall("".join(parser.samples))
    yield from parser.samples
    yield from (make(3) for make in parser.costly.values() if len(make(1)) < 10_000)
    for number in range(TRIES):
        change = changed_json if parser.is_json and number % 5 else changed_text
        yield change(random.choice(parser.samples), tokens, random)


@pytest.mark.parametrize("name", PARSERS)
def test_no_input_raises(name):
    raised = []
    for text in inputs_for(name):
        try:
            PARSERS[name].read(text)
        except Exception as error:
            raised.append((error, text))
    assert raised == []


def test_every_parse_function_is_in_the_table():
    root = Path(parsers.__file__).parents[2]
    sources = [
        file for layer in ("core", "adapters", "app") for file in (root / layer).rglob("*.py")
    ]
    defined = re.findall(r"^def (parse_\w+)", "".join(map(Path.read_text, sources)), re.MULTILINE)
    table = Path(parsers.__file__).read_text()
    assert "parse_duration" in defined
    assert [name for name in defined if name not in table] == []
