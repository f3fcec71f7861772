"""What the rules for shipping ask of a user's files. `adapters/project.py` answers."""

from collections.abc import Mapping
from typing import Literal, Protocol

from msgspec import Struct
from returns.result import Result


class Entry(Struct, frozen=True):
    """What a path leads to."""

    kind: Literal["file", "folder", "other"]
    real: str
    """Its absolute path, with no symbolic link in it."""
    size: int = 0


class Disk(Protocol):
    """Paths are relative to the manifest's folder, or to the working directory if there is none."""

    def entry(self, path: str) -> Entry | None:
        """None if the path leads nowhere, or out of the manifest's folder."""

    def names(self, folder: str) -> Result[list[str], str]:
        """The names in a folder, sorted."""

    def read(self, path: str, most: int) -> Result[bytes, str]:
        """Up to `most` bytes of a file."""

    def is_ignored(self, path: str) -> bool:
        """Whether a .gitignore names this path itself, whatever it says of the folders above."""

    def is_standard(self, module: str) -> bool:
        """Whether Python's standard library has this top-level module."""

    def text(self, content: bytes) -> str:
        """The text of a file, in any of the forms of Unicode that editors save."""

    def zipped(self, files: Mapping[str, bytes]) -> bytes:
        """An archive whose bytes depend only on these names and contents."""

    def names_in_zip(self, content: bytes) -> list[str]:
        """Empty if it is no archive."""
