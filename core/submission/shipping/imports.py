"""Finds the modules that a Python file imports, without running it."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from warnings import catch_warnings

LARGEST_PARSED = 200_000
"""Bytes. A syntax tree may take 200 times the memory of its source."""

_BY_NAME = ("import_module", "__import__")
_STATEMENT = re.compile(
    r"^[ \t]*(?:from[ \t]+(\w[\w.]*)[ \t]+)?import\b[ \t]*(\([\w,\s]*|[\w.*, \t]*)",
    re.MULTILINE,
)
_COMMENT = re.compile("#.*")
_MOST_BRACES = 5000
"""Python 3.11 parses an f-string in a time that grows with its length times its fields."""
_LONGEST_NAME = 256
"""Each name of a `from` repeats its package, of which only the first two files' names count."""


def imports_in(source: bytes) -> set[str]:
    """The dotted names. `from a import b` gives `a.b`, since `b` may be a module.

    The job's image may have a newer Python than this one. A file in its syntax, or a very large
    one, is read line by line, which also finds the imports in strings.
    """
    if len(source) <= LARGEST_PARSED and source.count(b"{") <= _MOST_BRACES:
        with (
            suppress(SyntaxError, ValueError, RecursionError, MemoryError),
            catch_warnings(action="ignore"),
        ):
            return {name for node in ast.walk(ast.parse(source)) for name in _imported_by(node)}
    statements = _STATEMENT.findall(_COMMENT.sub("", source.decode("utf-8-sig", "replace")))
    return {
        ".".join(filter(None, (package[:_LONGEST_NAME], name.split()[0])))
        for package, names in statements
        for name in names.removeprefix("(").split(",")
        if name.strip()
    }


def _imported_by(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Import(names):
            yield from (each.name for each in names)
        case ast.ImportFrom(str(package), names, 0):
            yield from (f"{package[:_LONGEST_NAME]}.{each.name}" for each in names)
        case ast.Call(ast.Name(function) | ast.Attribute(_, function), [name, *_]):
            yield from _literal_start(name) if function in _BY_NAME else ()


def _literal_start(node: ast.AST) -> Iterator[str]:
    """`import_module(f"jobs.{name}")` may import anything in `jobs`, which `jobs.*` stands for."""
    match node:
        case ast.Constant(str(name)):
            yield name
        case ast.JoinedStr([ast.Constant(str(start)), *_]) | ast.BinOp(ast.Constant(str(start))):
            yield from [start.rpartition(".")[0] + ".*"] if "." in start else ()
