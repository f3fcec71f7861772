"""Loads `--spark-conf-dir` as data, and notices when it changes."""

import re
from collections.abc import Hashable
from pathlib import Path

from msgspec import structs

from stoker.adapters.manifests import read_manifests
from stoker.core.api.platform import Platform
from stoker.core.submission.spark.conf_files import CONFIG_MAP_LIMIT
from stoker.core.submission.spark.template import pod_in

# Only such a name can be a ConfigMap's key. It leaves out editors' backups, such as `name~`.
_KEY = re.compile(r"(?!\.\.)[-._a-zA-Z0-9]{1,253}")
_TEXT_SUFFIXES = (".conf", ".json", ".properties", ".sh", ".xml", ".yaml", ".yml")


class ConfDirError(Exception):
    """The folder cannot be used. The message says why, for a person."""


def load_conf_dir(path: str, platform: Platform) -> Platform:
    """The platform with the folder's text files and pod templates in place of its own."""
    folder = Path(path).absolute()
    try:
        files = {file.name: text for file in _files(folder) if (text := _text(file)) is not None}
    except OSError as error:
        raise ConfDirError(
            f"--spark-conf-dir: cannot read {error.filename or folder}: {error.strerror}"
        ) from error
    # A template may have any name, and most files are not one, so a failure is no error yet.
    pods = {
        name: pod for name in files if (pod := pod_in(read_manifests(folder / name).value_or([])))
    }
    return structs.replace(platform, conf_dir=str(folder), conf_files=files, pod_templates=pods)


def conf_dir_stamp(path: str) -> Hashable:
    """A value that differs once the folder has changed. It opens no file and never raises.

    Take it before loading, so that a change in between is noticed the next time.
    """
    try:
        stats = [(file.name, file.stat()) for file in _files(Path(path))]
    except OSError as error:
        return error.errno
    return tuple((name, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats)


def _files(folder: Path) -> list[Path]:
    # `is_file` follows links, which is how a mounted ConfigMap presents its keys.
    return sorted(file for file in folder.iterdir() if _KEY.fullmatch(file.name) and file.is_file())


def _text(file: Path) -> str | None:
    """The file's text. Like Spark, this passes over others, unless they are plainly settings."""
    try:
        if file.stat().st_size <= CONFIG_MAP_LIMIT:
            return file.read_bytes().decode("utf-8-sig")
        fault = "is larger than a ConfigMap can hold (1 MiB)"
    except UnicodeDecodeError:
        fault = "is not UTF-8 text; save it as UTF-8"
    if file.suffix in _TEXT_SUFFIXES and not file.name.startswith("."):
        raise ConfDirError(f"--spark-conf-dir: {file} {fault}")
    return None
