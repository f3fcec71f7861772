"""Volumes described in conf, as `volumes.<type>.<name>.<option>`, and their claims."""

from collections.abc import Iterator, Mapping

from msgspec import Struct

from stoker.core.kube import labels
from stoker.core.kube.kinds import Json
from stoker.core.kube.problems import Problem
from stoker.core.submission.run_ids import Run
from stoker.core.submission.spark.settings import (
    FLAG,
    K8S,
    OBJECT_NAME,
    STORAGE,
    is_on,
    mismatch,
)
from stoker.core.submission.spark.submit_arguments import Conf

_CLAIM = "persistentVolumeClaim"
_REQUIRED: Mapping[str, tuple[str, ...]] = {
    "emptyDir": ("mount.path",),
    "hostPath": ("mount.path", "options.path"),
    "nfs": ("mount.path", "options.path", "options.server"),
    _CLAIM: ("mount.path", "options.claimName"),
}
_SOURCE_FIELDS: Mapping[str, tuple[str, ...]] = {
    "emptyDir": ("medium", "sizeLimit"),
    "hostPath": ("path", "type"),
    "nfs": ("path", "server"),
    _CLAIM: ("claimName",),
}
_QUOTED_KEY = 200
_FORMS = {"mount.readOnly": FLAG, "options.sizeLimit": STORAGE}


class Volume(Struct, frozen=True):
    """The settings of one volume. `key` is what their keys begin with."""

    key: str
    type: str
    name: str
    options: Conf


def described_volumes(prefix: str, settings: Conf) -> list[Volume]:
    """The volumes in one role's family of settings."""
    grouped: dict[tuple[str, str], dict[str, str]] = {}
    for key, value in settings.items():
        kind, _, rest = key.partition(".")
        name, _, option = rest.partition(".")
        if name:
            grouped.setdefault((kind, name), {})[option] = value
    return [
        Volume(f"{prefix}{kind}.{name}", kind, name, options)
        for (kind, name), options in grouped.items()
    ]


def with_claim_names(volumes: list[Volume], prefix: str) -> list[Volume]:
    """The driver's volumes, with a generated name in place of `OnDemand`."""
    return [
        _named(volume, f"{prefix}-driver-pvc-{index}") if "options.claimName" in volume.options
        else volume
        for index, volume in enumerate(volumes)
    ]  # fmt: skip


def volume_problems(volumes: list[Volume]) -> Iterator[Problem]:
    """What is missing, malformed or contradictory in one role's volumes."""
    mounted: dict[str, str] = {}
    for volume in volumes:
        options = volume.options
        if volume.type not in _REQUIRED:
            yield Problem(volume.key, f"the type must be one of {', '.join(_REQUIRED)}")
            continue
        for option in _REQUIRED[volume.type]:
            if not options.get(option):
                yield Problem(f"{volume.key}.{option}", f"is required for {volume.type} volumes")
        for option, form in _FORMS.items():
            if option in options:
                yield from mismatch(f"{volume.key}.{option}", options[option], form)
        if "mount.subPath" in options and "mount.subPathExpr" in options:
            yield Problem(f"{volume.key}.mount.subPath", "cannot be combined with subPathExpr")
        path = options.get("mount.path")
        if path and (first := mounted.setdefault(path, volume.key)) != volume.key:
            message = f"is already the mount path of {first[:_QUOTED_KEY]}"
            yield Problem(f"{volume.key}.mount.path", message)


def claim_problems(volumes: list[Volume]) -> Iterator[Problem]:
    """Claims that could not be created under their names."""
    for volume in filter(_makes_claim, volumes):
        if name := volume.options.get("options.claimName"):
            yield from mismatch(f"{volume.key}.options.claimName", name, OBJECT_NAME)


def pod_volume(volume: Volume) -> Json:
    """The entry in the pod's `volumes`."""
    source: Json = _present(volume.options, "options.", _SOURCE_FIELDS[volume.type])
    if volume.type == _CLAIM and is_on(volume.options, "mount.readOnly"):
        source["readOnly"] = True
    return {"name": volume.name, volume.type: source}


def volume_mount(volume: Volume) -> Json:
    """The entry in the Spark container's `volumeMounts`."""
    mount: Json = {
        "name": volume.name,
        "mountPath": volume.options["mount.path"],
        **_present(volume.options, "mount.", ("subPath", "subPathExpr")),
    }
    if is_on(volume.options, "mount.readOnly"):
        mount["readOnly"] = True
    return mount


def claims(volumes: list[Volume], conf: Conf, namespace: str, run: Run) -> tuple[Json, ...]:
    """A claim for each volume that gives both a storage class and a size."""
    legacy = is_on(conf, K8S + "legacy.useReadWriteOnceAccessMode")
    mode = "ReadWriteOnce" if legacy else "ReadWriteOncePod"
    return tuple(_claim(v.options, mode, namespace, run) for v in volumes if _makes_claim(v))


def _claim(options: Conf, mode: str, namespace: str, run: Run) -> Json:
    metadata: Json = {
        "name": options["options.claimName"],
        "namespace": namespace,
        "labels": {**_under(options, "label."), labels.APP_SELECTOR: run.application_id},
    }
    if annotations := _under(options, "annotation."):
        metadata["annotations"] = annotations
    return {
        "apiVersion": "v1",
        "kind": "PersistentVolumeClaim",
        "metadata": metadata,
        "spec": {
            "storageClassName": options["options.storageClass"],
            "accessModes": [mode],
            "resources": {"requests": {"storage": options["options.sizeLimit"]}},
        },
    }


def _named(volume: Volume, generated: str) -> Volume:
    name = volume.options["options.claimName"].replace("OnDemand", generated)
    return Volume(
        volume.key, volume.type, volume.name, {**volume.options, "options.claimName": name}
    )


def _makes_claim(volume: Volume) -> bool:
    needed = {"options.storageClass", "options.sizeLimit"}
    return volume.type == _CLAIM and needed <= volume.options.keys()


def _present(options: Conf, prefix: str, fields: tuple[str, ...]) -> dict[str, str]:
    return {field: options[prefix + field] for field in fields if options.get(prefix + field)}


def _under(options: Conf, prefix: str) -> dict[str, str]:
    return {key[len(prefix) :]: value for key, value in options.items() if key.startswith(prefix)}
