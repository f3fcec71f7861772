"""Folders to write in, for a Spark container whose root file system is read-only.

Spark unpacks archives in its working directory, and the JVM and Python need /tmp.
"""

from collections.abc import Sequence

from stoker.core.kube.kinds import Json
from stoker.core.submission.spark.submit_arguments import extended, split_containers

_IMAGES_WORK_DIR = "/opt/spark/work-dir"
_WORK_DIR = "/var/cache/stoker-work"
"""A volume at the image's own working directory would hide the files that users put there."""


def with_writable_folders(pod: Json, spark: str, added: Sequence[Json] = ()) -> Json:
    """The pod's spec with an emptyDir for each that it lacks. Spark adds the mounts `added`."""
    container, _ = split_containers(pod, spark)
    if not (container.get("securityContext") or {}).get("readOnlyRootFilesystem"):
        return pod
    mounts = [*container.get("volumeMounts", ()), *added]
    changed, lacking = container, {}
    if not _is_mounted("/tmp", mounts):
        lacking["stoker-tmp"] = "/tmp"
    if not _is_mounted(container.get("workingDir") or _IMAGES_WORK_DIR, mounts):
        lacking["stoker-work"] = _WORK_DIR
        changed = container | {"workingDir": _WORK_DIR}
    changed = extended(
        changed, volumeMounts=[{"name": name, "mountPath": path} for name, path in lacking.items()]
    )
    containers = [changed if each is container else each for each in pod["containers"]]
    volumes = [{"name": name, "emptyDir": {}} for name in lacking]
    return extended(pod | {"containers": containers}, volumes=volumes)


def _is_mounted(folder: str, mounts: Sequence[Json]) -> bool:
    return any(f"{folder}/".startswith(each["mountPath"].rstrip("/") + "/") for each in mounts)
