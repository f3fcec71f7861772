"""Reads requirements from a requirements file, a `pyproject.toml` or a script's PEP 723 block."""

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile, takewhile
from posixpath import dirname, join, normpath
from typing import TypeVar

from msgspec import MsgspecError, Struct, toml
from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from stoker.core.submission.python.requirements import (
    MOST_REQUIREMENTS,
    lines_of,
    parse_requirement,
)
from stoker.core.submission.shipping.disk import Disk

MOST_BYTES = 1_000_000
LONGEST_TOML = 200_000
LONGEST_ANNOTATION = 200_000
"""Kubernetes allows 256 KiB for all of an object's annotations."""

_MOST_FILES = 100
_INCLUDE = re.compile(r"""(?:-r ?|--requirement[ =])["']?(.+?)["']?""")
_THE_PROJECT = re.compile(r"(?:-e ?|--editable[ =])?\./?(?:\[[\w, -]*])?")
_IN_REPOSITORY = re.compile(r"\+(?:https?|ssh)://")
# The time and the memory that tomllib takes grow with the square of a key's parts.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[-\w]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){20}""")
_OPENS, _CLOSES = "# /// script", "# ///"
_Shape = TypeVar("_Shape")


class _Dependencies(Struct):
    dependencies: tuple[str, ...] = ()
    dynamic: tuple[str, ...] = ()


class _PyProject(Struct):
    project: _Dependencies | None = None


def requirements_of_files(paths: tuple[str, ...], disk: Disk) -> Result[list[str], str]:
    """The project itself, as in `-e .`, is left out, since its code is shipped."""
    lines, todo = dict[str, None](), [normpath(each) for each in paths]
    for path in todo:
        read = disk.read(path, MOST_BYTES + 1).alt(lambda why: f"cannot be read: {why}")
        if len(read.value_or(b"")) > MOST_BYTES:
            return Failure(f"{path}: has over {MOST_BYTES:,} bytes")
        found = read.map(disk.text).bind(parse_pyproject if path.endswith(".toml") else _numbered)
        if not is_successful(found):
            return Failure(f"{path}: {found.failure()}")
        for place, line in found.unwrap():
            if include := _INCLUDE.fullmatch(line):
                other = normpath(join(dirname(path), include[1]))
                todo += [] if other in todo else [other]
                if len(todo) > _MOST_FILES:
                    return Failure(f"{path}: {place} makes over {_MOST_FILES} files in all")
            elif not (line in lines or _THE_PROJECT.fullmatch(line)):
                if objection := _objection(line):
                    return Failure(f"{path}: {place} {objection}")
                lines[line] = None
                if len(lines) > MOST_REQUIREMENTS:
                    return Failure(f"{path}: {place} makes over {MOST_REQUIREMENTS} requirements")
    return Success(list(lines))


def requirements_of_script(text: str) -> Result[list[str], str]:
    found = parse_script_block(text)
    for place, line in found.value_or([]):
        if objection := _objection(line):
            return Failure(f"{place} {objection}")
    return found.map(lambda entries: [line for _, line in entries])


def as_annotation(lines: list[str]) -> Result[str, str]:
    text = "".join(f"{each}\n" for each in dict.fromkeys(lines))
    if len(text.encode()) > LONGEST_ANNOTATION:
        return Failure(f"take over {LONGEST_ANNOTATION:,} bytes; lock them for one platform")
    return Success(text)


def parse_pyproject(text: str) -> Result[Iterable[tuple[str, str]], str]:
    """Each of the project's dependencies, after the words that say where it stands."""
    read = _toml(text, _PyProject)
    if not is_successful(read):
        return Failure(read.failure())
    project = read.unwrap().project
    if project is None or "dependencies" in project.dynamic:
        return Failure("lists no project.dependencies; export them to a requirements file")
    return Success(list(_placed("project.dependencies", project)))


def has_unclosed_block(text: str) -> bool:
    """PEP 723 has such a block ignored."""
    return _OPENS in map(str.rstrip, text.splitlines()) and _CLOSES not in _comments(text)


def _comments(text: str) -> list[str]:
    """Those that follow the line that opens the block."""
    lines = dropwhile(_OPENS.__ne__, map(str.rstrip, text.splitlines()))
    return list(takewhile(lambda line: line.startswith("#"), lines))[1:]


def parse_script_block(text: str) -> Result[list[tuple[str, str]], str]:
    """What `parse_pyproject` gives, for the `# /// script` block, if there is one."""
    comments = _comments(text)
    if _CLOSES not in comments:
        return Success([])
    block = comments[: len(comments) - 1 - comments[::-1].index(_CLOSES)]
    return (
        _toml("\n".join(line[1:] for line in block), _Dependencies)
        .map(lambda found: list(_placed("dependencies", found)))
        .alt(lambda why: f"its `{_OPENS}` block: {why}")
    )


def _toml(text: str, shape: type[_Shape]) -> Result[_Shape, str]:
    if len(text) > LONGEST_TOML:
        return Failure(f"has over {LONGEST_TOML:,} characters")
    if _DEEP_KEY.search(text):
        return Failure("has a key of over 20 parts")
    try:
        return Success(toml.decode(text, type=shape))
    except (MsgspecError, RecursionError, ValueError) as error:
        return Failure(str(error))


def _placed(field: str, found: _Dependencies) -> Iterator[tuple[str, str]]:
    for index, line in enumerate(found.dependencies):
        yield f"{field}[{index}]", " ".join(line.split())


def _numbered(text: str) -> Result[Iterable[tuple[str, str]], str]:
    return Success((f"line {number}", line) for number, line in lines_of(text))


def _objection(line: str) -> str:
    parsed = parse_requirement(line)
    url = (parsed.unwrap().url or "") if is_successful(parsed) else ""
    is_editable = line.startswith(("-e", "--editable")) and not _IN_REPOSITORY.search(line)
    if is_editable or line.startswith((".", "/")) or url.startswith(("file:", ".", "/")):
        return "names a local file, which the job cannot see; ship it with --py-files"
    return "" if is_successful(parsed) else parsed.failure()
