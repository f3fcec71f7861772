"""The ConfigMap of a job's shipped files. Its name is made from its content, which never changes.

So the same code gives the same manifest, and a run keeps its code when its schedule is updated.
"""

import re
from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256

from msgspec import json

from stoker.core.kube.kinds import CONFIG_MAP, Json
from stoker.core.submission.spark.features import SHIPPED_DIR

FILES_OF = "stoker.dev/files-of"
"""A label, with the start of the job's name."""

_CONTENT = ("data", "binaryData")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffd-\uffff]")


def stem_of(job: str) -> str:
    return re.sub("[^a-z0-9]+", "-", job[:40].lower()).strip("-") or "job"


def config_map_of(job: str, files: Mapping[str, bytes]) -> Json:
    """Text stays text, so that it can be read in Git."""
    content: dict[str, Json] = {}
    for name in sorted(files):
        if _NOT_TEXT.search(text := files[name].decode(errors="replace")):
            content.setdefault("binaryData", {})[name] = b64encode(files[name]).decode()
        else:
            content.setdefault("data", {})[name] = text
    stem, digest = stem_of(job), sha256(json.encode(content)).hexdigest()[:10]
    return {
        "apiVersion": CONFIG_MAP.api_version,
        "kind": CONFIG_MAP.kind,
        "metadata": {"name": f"{stem}-files-{digest}", "labels": {FILES_OF: stem}},
        "immutable": True,
        **content,
    }


def has_same_content(one: Json, other: Json) -> bool:
    return all((one.get(field) or {}) == (other.get(field) or {}) for field in _CONTENT)


def shipped_in(spec: object) -> str:
    """The name of the ConfigMap that has the files of an application's spec; empty if none does."""
    match spec:
        case {"driver": {"configMaps": list(mounts)}}:
            for mount in mounts:
                if isinstance(mount, dict) and mount.get("path") == SHIPPED_DIR:
                    return str(mount.get("name"))
    return ""
