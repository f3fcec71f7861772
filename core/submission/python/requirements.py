"""`stoker.dev/python-requirements`: the lines of a requirements file, with no option but hashes."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from urllib.parse import urlsplit

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from stoker.core.api.annotations import PYTHON_INDEX, PYTHON_REQUIREMENTS
from stoker.core.kube.problems import Problem

MOST_REQUIREMENTS = 1000
LONGEST_REQUIREMENT = 1000
"""Characters, without the hashes."""
MOST_HASHES = 1000
"""For one requirement, which must fit in one argument of a command."""
OF_SPARK = ("pyspark", "py4j")
"""Spark brings these. Another copy would not fit its jars."""

_PATH = f"metadata.annotations[{PYTHON_REQUIREMENTS}]"
_COMMENT = re.compile(r"(?:^|\s)#.*")
_HASH = re.compile(r"\s--hash[= ](sha(?:256|384|512):[0-9a-f]{64,128})(?!\S)")
_FROM_VARIABLE = re.compile(r"\$\{[A-Z0-9_]+}")
_INDEX_OPTIONS = ("-i", "--index-url", "--extra-index-url", "--trusted-host")
_FORM = "expected one on each line, such as pandas==2.2.3 or shop @ https://example.com/shop.whl"


def lines_of(text: str) -> Iterator[tuple[int, str]]:
    """Each line that says something, with its number. A final backslash joins two lines."""
    parts: list[str] = []
    for number, line in enumerate([*text.splitlines(), ""], 1):
        line = _COMMENT.sub("", line).rstrip()
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            if whole := " ".join("".join(parts).split()):
                yield number - len(parts) + 1, whole
            parts = []


def parse_requirement(line: str) -> Result[Requirement, str]:
    """No message quotes the line, since a URL in it may hold a password."""
    text, hashes = _HASH.subn("", line)
    if text.startswith(_INDEX_OPTIONS):
        return Failure(f"cannot choose an index; name it in the annotation {PYTHON_INDEX}")
    if text.startswith("-"):
        return Failure("is an option of pip that Stoker does not pass on; list only packages")
    if len(text) > LONGEST_REQUIREMENT or hashes > MOST_HASHES:
        return Failure(f"is longer than {LONGEST_REQUIREMENT} characters or {MOST_HASHES} hashes")
    try:
        found = Requirement(text)
        url = urlsplit(found.url or "")
    except (ValueError, RecursionError):
        return Failure(f"is not a requirement; {_FORM}")
    if not text.isprintable() or found.name.endswith((".whl", ".zip", ".gz", ".txt", ".toml")):
        return Failure(f"is not a requirement; {_FORM}")
    login = url.password or ("" if "ssh" in url.scheme else url.username)
    if login and not _FROM_VARIABLE.fullmatch(login):
        return Failure("has a credential in its URL; write ${NAME} for a variable of the driver")
    return Success(found)


def requirement_problems(annotations: Mapping[str, str]) -> Iterator[Problem]:
    lines = list(islice(lines_of(annotations.get(PYTHON_REQUIREMENTS, "")), MOST_REQUIREMENTS + 1))
    if len(lines) > MOST_REQUIREMENTS:
        yield Problem(_PATH, f"has more than {MOST_REQUIREMENTS} requirements")
        return
    for number, line in lines:
        if not is_successful(parsed := parse_requirement(line)):
            yield Problem(_PATH, f"line {number} {parsed.failure()}")


def skipped_extras(annotations: Mapping[str, str]) -> list[str]:
    """Such as `pyspark[sql]`, which stands for packages that only PySpark's own metadata names."""
    found = (each for _, each in _parsed(annotations) if each.extras and _is_sparks(each))
    return [f"{each.name}[{','.join(sorted(each.extras))}]" for each in found]


def requirements_in(annotations: Mapping[str, str]) -> tuple[str, ...]:
    """What pip is to install: the well-formed lines, except those for Spark's own packages."""
    return tuple(line for line, each in _parsed(annotations) if not _is_sparks(each))


def _parsed(annotations: Mapping[str, str]) -> Iterator[tuple[str, Requirement]]:
    for _, line in islice(lines_of(annotations.get(PYTHON_REQUIREMENTS, "")), MOST_REQUIREMENTS):
        if found := parse_requirement(line).value_or(None):
            yield line, found


def _is_sparks(requirement: Requirement) -> bool:
    return canonicalize_name(requirement.name) in OF_SPARK
