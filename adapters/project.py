"""A user's folder, as the rules for shipping read it."""

import json
import re
import stat
import sys
from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from os.path import abspath
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from returns.result import Failure, Result, Success
from wcmatch import glob

from stoker.core.submission.shipping.disk import Entry

_UNIX = 3
_AS_IN_GIT = glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX


class Project:
    """A `Disk`. A manifest in `folder` cannot reach the user's other files.

    With no `folder`, the user named each file, which may then be anywhere.
    """

    def __init__(self, folder: Path | None) -> None:
        self._base = (folder or Path()).resolve()
        self._is_confined = folder is not None
        self._gitignores: dict[Path, list[str]] = {}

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
        """As in Git, the last line that matches decides, in the nearest .gitignore that has one."""
        file = Path(abspath(self._base / path))  # noqa: PTH100 - Git does not follow a link
        is_folder, in_git = file.is_dir(), any((each / ".git").exists() for each in file.parents)
        for folder in file.parents:
            name = file.relative_to(folder).as_posix()
            for line in reversed(self._gitignore(folder)):
                if _matches(line.removeprefix("!"), name, is_folder):
                    return not line.startswith("!")
            if (folder / ".git").exists() or not (in_git or folder != self._base):
                break
        return False

    def is_standard(self, module: str) -> bool:
        return module in sys.stdlib_module_names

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

    def _gitignore(self, folder: Path) -> list[str]:
        if folder not in self._gitignores:
            file = folder / ".gitignore"
            text = self.text(file.read_bytes()) if file.is_file() else ""
            lines = (re.sub(r"(?<![\\ ]) +$", "", each) for each in text.splitlines())
            self._gitignores[folder] = [each for each in lines if each[:1] not in ("", "#")]
        return self._gitignores[folder]


def _matches(pattern: str, name: str, is_folder: bool) -> bool:
    """A slash at the end asks for a folder, and any other slash ties the pattern to its place."""
    if pattern.endswith("/") and not is_folder:
        return False
    bare = pattern.removesuffix("/")
    own = name if "/" in bare else name.rpartition("/")[2]
    return glob.globmatch(own, bare.removeprefix("/"), flags=_AS_IN_GIT)
