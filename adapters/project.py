"""A user's folder, as the rules for shipping read it."""

import json
import stat
from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from os.path import abspath
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from pathspec import GitIgnoreSpec
from returns.result import Failure, Result, Success

from stoker.core.submission.shipping.disk import Entry

_UNIX = 3


class Project:
    """A `Disk`. A manifest in `folder` cannot reach the user's other files.

    With no `folder`, the user named each file, which may then be anywhere.
    """

    def __init__(self, folder: Path | None) -> None:
        self._base = (folder or Path()).resolve()
        self._is_confined = folder is not None
        self._gitignores: dict[Path, GitIgnoreSpec] = {}

    def entry(self, path: str) -> Entry | None:
        try:
            real = self._resolved(path)
            found = real.stat()
        except (OSError, ValueError, RuntimeError):
            return None
        if stat.S_ISREG(found.st_mode):
            return Entry("file", real.as_posix(), found.st_size)
        return Entry("folder" if stat.S_ISDIR(found.st_mode) else "other", real.as_posix())

    def names(self, folder: str) -> Result[list[str], str]:
        try:
            return Success(sorted(each.name for each in self._resolved(folder).iterdir()))
        except (OSError, ValueError, RuntimeError) as error:
            return Failure(getattr(error, "strerror", str(error)))

    def read(self, path: str, most: int) -> Result[bytes, str]:
        try:
            with self._resolved(path).open("rb") as opened:
                return Success(opened.read(most))
        except (OSError, ValueError, RuntimeError) as error:
            return Failure(getattr(error, "strerror", str(error)))

    def is_ignored(self, path: str) -> bool:
        """The nearest .gitignore that has a word on the path decides, as in Git."""
        file = Path(abspath(self._base / path))  # noqa: PTH100 - Git does not follow a link
        ending = "/" if file.is_dir() else ""
        in_git = any((each / ".git").exists() for each in file.parents)
        for folder in file.parents:
            name = file.relative_to(folder).as_posix() + ending
            if (ignored := self._gitignore(folder).check_file(name).include) is not None:
                return ignored
            if (folder / ".git").exists() or not (in_git or folder != self._base):
                break
        return False

    def text(self, content: bytes) -> str:
        return content.decode(json.detect_encoding(content), "replace")

    def zipped(self, files: Mapping[str, bytes]) -> bytes:
        with ZipFile(buffer := BytesIO(), "w") as archive:
            for name in sorted(files):
                entry = ZipInfo(name)
                entry.create_system, entry.external_attr = _UNIX, (stat.S_IFREG | 0o644) << 16
                archive.writestr(entry, files[name], ZIP_DEFLATED, 9)
        return buffer.getvalue()

    def names_in_zip(self, content: bytes) -> list[str]:
        with suppress(BadZipFile, ValueError, NotImplementedError):
            return ZipFile(BytesIO(content)).namelist()
        return []

    def _resolved(self, path: str) -> Path:
        real = (self._base / path).resolve()
        if self._is_confined and not real.is_relative_to(self._base):
            raise ValueError("is outside the manifest's folder")
        return real

    def _gitignore(self, folder: Path) -> GitIgnoreSpec:
        if folder not in self._gitignores:
            file = folder / ".gitignore"
            lines = self.text(file.read_bytes()).splitlines() if file.is_file() else []
            self._gitignores[folder] = GitIgnoreSpec.from_lines(filter(_is_pattern, lines))
        return self._gitignores[folder]


def _is_pattern(line: str) -> bool:
    """Git passes over a line that it cannot read."""
    with suppress(ValueError):
        return bool(GitIgnoreSpec.from_lines([line]))
    return False
