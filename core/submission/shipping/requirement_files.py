"""Reads requirements from a requirements file, a `pyproject.toml` or a script's PEP 723 block."""

import re
from collections.abc import Iterable
from itertools import dropwhile, takewhile
from posixpath import basename, dirname, join, normpath
from typing import TypeVar

from msgspec import MsgspecError, Struct, field, toml
from packaging.utils import canonicalize_name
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
_NAME = re.compile(r"[-\w.]+")
_OWN_INDEX = re.compile(r"^\[\[tool\.(?:uv\.index|poetry\.source|pdm\.source)]]|^index-url\b", re.M)
_OF_OTHER_TOOLS = (".lock", ".yml", ".yaml", "Pipfile", "setup.py", "setup.cfg")
_OPENS, _CLOSES = "# /// script", "# ///"
_Shape = TypeVar("_Shape")


class _Uv(Struct, frozen=True):
    sources: dict[str, object] = {}


class _Tools(Struct, frozen=True):
    uv: _Uv = field(default_factory=_Uv)


class _Dependencies(Struct):
    dependencies: tuple[str, ...] = ()
    dynamic: tuple[str, ...] = ()
    tool: _Tools = field(default_factory=_Tools)
    """Only a script's block has this beside its dependencies."""


class _PyProject(Struct):
    project: _Dependencies | None = None
    tool: _Tools = field(default_factory=_Tools)


def requirements_of_files(paths: tuple[str, ...], disk: Disk) -> Result[list[str], str]:
    """The project itself, as in `-e .`, is left out, since its code is shipped."""
    lines, todo = dict[str, None](), [normpath(each) for each in paths]
    for path in todo:
        if basename(path).endswith(_OF_OTHER_TOOLS) and "requirements" not in basename(path):
            return Failure(f"{path}: is another tool's; have that export a requirements file")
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
    return _placed("project.dependencies", project, read.unwrap().tool)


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
        .bind(lambda found: _placed("dependencies", found, found.tool))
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


def _placed(path: str, found: _Dependencies, tools: _Tools) -> Result[list[tuple[str, str]], str]:
    """pip would look for a package that uv takes from elsewhere in the index, where a stranger may
    have taken its name."""
    lines = [" ".join(each.split()) for each in found.dependencies]
    names = {canonicalize_name(name[0]) for name in map(_NAME.match, lines) if name}
    for name in tools.uv.sources:
        if canonicalize_name(name) in names:
            return Failure(
                f"tool.uv.sources has {name[:100]}, which pip would look for in the index; give "
                "what `uv export` prints, and ship local packages with --py-files"
            )
    return Success([(f"{path}[{index}]", line) for index, line in enumerate(lines)])


def names_an_index(path: str, disk: Disk) -> bool:
    """Whether a `pyproject.toml` has an index for uv, Poetry or PDM, which pip ignores."""
    content = disk.read(path, MOST_BYTES).value_or(b"") if path.endswith(".toml") else b""
    return bool(_OWN_INDEX.search(disk.text(content)))


def _numbered(text: str) -> Result[Iterable[tuple[str, str]], str]:
    return Success((f"line {number}", line) for number, line in lines_of(text))


def _objection(line: str) -> str:
    parsed = parse_requirement(line)
    url = (parsed.unwrap().url or "") if is_successful(parsed) else ""
    is_editable = line.startswith(("-e", "--editable")) and not _IN_REPOSITORY.search(line)
    if is_editable or line.startswith((".", "/")) or url.startswith(("file:", ".", "/")):
        return (
            "names a local file, which the job cannot see; remove the line and ship your own code "
            "with --py-files, or list versions with `pip list --format=freeze`"
        )
    return "" if is_successful(parsed) else parsed.failure()
