"""What the init container `stoker-python` reports in its termination message.

A package's own build script could write that message, so only names and versions are taken from it.
"""

import re

from stoker.core.kube.custom_resources import Stored
from stoker.core.kube.frozen import freeze

FAILURES = {
    "NotFound": "the index has no version that fits the requirement and the image's Python",
    "Unauthorized": "the index refused the credentials, or wants some",
    "Unreachable": "the index could not be reached",
    "Conflict": "the versions that are asked for conflict",
    "WrongPython": "it needs another version of Python",
    "BuildFailed": "it has no wheel for this image, and could not be built",
    "HashMismatch": "its file does not have the hash that is asked for",
    "HashMissing": "it lacks a hash or an exact version, which all need once one has a hash",
    "NativeCode": "it has native code, and the executors have another image or architecture",
    "BadArchive": "its wheel or archive cannot be unpacked",
    "NoPip": "the image has no pip",
    "NoPython": "the image has no python3",
    "OutOfMemory": "the install ran out of memory",
    "NoSpace": "the disk is full",
    "Failed": "pip failed",
}
"""The word for each kind of failure, and what a cause's message says for it."""

_NAME = r"[A-Za-z0-9][-\w.]{0,99}"
_INSTALLED = re.compile(r"Installed ([0-9]{1,5})\n")
_VERSION = re.compile(rf"^({_NAME}==[\w.!+-]{{1,100}})\n", re.ASCII | re.MULTILINE)
_FAILED = re.compile(rf"(\w+)((?: {_NAME}){{0,20}})\n?", re.ASCII)
_MOST_NAMED = 4


class PythonPackages(Stored, frozen=True, kw_only=True):
    """The packages that a run installed. This is a stored format."""

    versions: tuple[str, ...] = ()
    """Each as `name==version`."""
    unlisted: int = 0
    """How many more there are. A termination message holds at most 4 KiB."""

    def __post_init__(self) -> None:
        freeze(self, "versions")


def packages_in(message: str) -> PythonPackages | None:
    """None if it installed no package. A line that the kubelet has cut short does not count."""
    count = _INSTALLED.match(message)
    if not (count and int(count[1])):
        return None
    versions = tuple(_VERSION.findall(message))
    return PythonPackages(versions=versions, unlisted=max(int(count[1]) - len(versions), 0))


def failure_in(message: str) -> str:
    """Such as "shop: the index could not be reached". Empty if the script did not say."""
    found = _FAILED.fullmatch(message)
    if not (found and found[1] in FAILURES):
        return ""
    names = found[2].split()
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ": ".join(filter(None, (", ".join(names[:_MOST_NAMED]) + more, FAILURES[found[1]])))


def format_packages(packages: PythonPackages) -> str:
    more = f", and {packages.unlisted} more in the log of stoker-python" * bool(packages.unlisted)
    return ", ".join(packages.versions) + more
