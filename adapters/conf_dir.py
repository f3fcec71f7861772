"""Loads `--spark-conf-dir` as data, and notices when it changes."""

import re
from collections.abc import Hashable
from pathlib import Path

import msgspec
import yaml

from stoker.core.kinds import Json
from stoker.core.submission.plan import Platform
from stoker.core.submission.spark.conf_files import CONFIG_MAP_LIMIT, DEFAULTS_FILE

# Only such a name can be a ConfigMap's key. It leaves out editors' backups, such as `name~`.
_KEY = re.compile(r"(?!\.\.)[-._a-zA-Z0-9]{1,253}")
_BINARY = "\0"


class ConfDirError(Exception):
    """The folder cannot be used. The message says why, for a person."""


class _TemplateLoader(yaml.SafeLoader):
    """Kubernetes has no timestamps in its YAML: a label such as 2026-01-31 is text."""


_TemplateLoader.add_constructor("tag:yaml.org,2002:timestamp", yaml.SafeLoader.construct_yaml_str)


def load_conf_dir(path: str, platform: Platform) -> Platform:
    """The platform with the folder's text files and pod templates in place of its own."""
    folder = Path(path).absolute()
    try:
        texts = {file.name: _text(file) for file in _files(folder)}
    except OSError as error:
        raise ConfDirError(
            f"--spark-conf-dir: cannot read {error.filename or folder}: {error.strerror}"
        ) from error
    if texts.get(DEFAULTS_FILE, "") is None:
        raise ConfDirError(
            f"--spark-conf-dir: {folder / DEFAULTS_FILE} must be UTF-8 text of at most 1 MiB"
        )
    files = {name: text for name, text in texts.items() if text is not None}
    pods = {name: pod for name, text in files.items() if (pod := _pod(text)) is not None}
    return msgspec.structs.replace(
        platform, conf_dir=str(folder), conf_files=files, pod_templates=pods
    )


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
    """The file's text. Like Spark, this passes over a file that is binary or too large."""
    if file.stat().st_size > CONFIG_MAP_LIMIT:
        return None
    try:
        text = file.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        return None
    return None if _BINARY in text else text


def _pod(text: str) -> Json | None:
    """The pod in a file of any name. Most files are not one, so this is no error yet."""
    try:
        document = msgspec.json.decode(text)
    except msgspec.DecodeError:
        try:
            documents = [each for each in yaml.load_all(text, _TemplateLoader) if each is not None]
            # The round trip leaves plain JSON, in which no two parts are the same object.
            (document,) = msgspec.json.decode(msgspec.json.encode(documents))
        except (yaml.YAMLError, ValueError, TypeError, RecursionError):
            return None
    is_pod = isinstance(document, dict) and document.keys() & {"metadata", "spec"}
    return document if is_pod and document.get("kind", "Pod") == "Pod" else None
