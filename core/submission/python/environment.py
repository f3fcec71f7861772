"""Gives the driver and the executors one folder of Python packages and code.

An init container of the driver fills the folder and packs it. The driver imports from the folder,
and serves the archive to its executors as one of `spark.archives`. So pip runs once for a run, and
an executor that starts hours later gets the same files.
"""

import re
from collections.abc import Iterator, Mapping
from posixpath import basename
from urllib.parse import unquote

from msgspec import Struct, json

from stoker.core.api.annotations import PYTHON_INDEX_SECRET, PYTHON_REQUIREMENTS
from stoker.core.api.platform import Platform
from stoker.core.api.spec import Spec
from stoker.core.kube.kinds import Json
from stoker.core.kube.labels import PYTHON_CONTAINER
from stoker.core.submission.conf import EXECUTOR_ENV
from stoker.core.submission.pods.properties_file import with_writer
from stoker.core.submission.python.index import index_for
from stoker.core.submission.python.installer import SCRIPT
from stoker.core.submission.python.requirements import OF_SPARK, requirements_in, skipped_extras
from stoker.core.submission.spark.executors import executor_probe, makes_executors
from stoker.core.submission.spark.features import PYTHON_ARCHIVE, PYTHON_DIR, SHIPPED_DIR
from stoker.core.submission.spark.settings import K8S, listed
from stoker.core.submission.spark.submit_arguments import (
    Conf,
    SubmitArguments,
    resource_type,
    split_containers,
)

CODE_ARCHIVE = "stoker-code.zip"
"""The shipped file that holds a project's modules and packages."""
PROPERTIES = f"{PYTHON_DIR}/python.properties"

_SITE = f"{PYTHON_DIR}/{PYTHON_CONTAINER}"
_PY_FILES = "spark.submit.pyFiles"
_SHIPPED = f"file://{SHIPPED_DIR}/"
_PATH = "PYTHONPATH"
_ARCH = "kubernetes.io/arch"
_VERSION = re.compile(r"\d+(\.\d+)*")
# An interpreter from `spark.archives` does not exist yet.
_START = 'python=${PYSPARK_DRIVER_PYTHON:-${PYSPARK_PYTHON:-python3}}; command -v "$python" '
_START += '>/dev/null || python=python3; exec "$python" -I -c "$@"'


class Environment(Struct, frozen=True, kw_only=True):
    """What goes into the folder."""

    requirements: tuple[str, ...]
    index: str
    secret: str
    shipped: tuple[str, ...]
    """The URIs of the wheels and of the code that `stoker submit` shipped."""
    other_wheels: tuple[str, ...]
    """Spark fetches these too late for the init container, and leaves them off the path."""
    spark_version: str


def environment_of(
    spec: Spec, conf: Conf, annotations: Mapping[str, str], platform: Platform
) -> Environment | None:
    """None for a job that Spark can serve by itself."""
    if resource_type(spec.main_application_file) != "python":
        return None
    files = listed(conf, _PY_FILES)
    wheels = [each for each in files if each.endswith(".whl")]
    code = [each for each in files if each == _SHIPPED + CODE_ARCHIVE]
    requirements = requirements_in(annotations)
    if not (requirements or wheels or code):
        return None
    index, secret = index_for(annotations, platform) if requirements else ("", "")
    version = _VERSION.match(spec.spark_version)
    return Environment(
        requirements=requirements,
        index=index,
        secret=secret if index else "",
        shipped=(*(each for each in wheels if each.startswith(_SHIPPED)), *code),
        other_wheels=tuple(each for each in wheels if not each.startswith(_SHIPPED)),
        spark_version=version[0] if version else "4.0.0",
    )


def python_warnings(
    spec: Spec, annotations: Mapping[str, str], platform: Platform
) -> Iterator[str]:
    if not annotations.get(PYTHON_REQUIREMENTS):
        return
    index, secret = index_for(annotations, platform)
    if resource_type(spec.main_application_file) != "python":
        yield f"metadata.annotations[{PYTHON_REQUIREMENTS}]: has no effect without a .py main file"
    elif secret and not index:
        yield f"metadata.annotations[{PYTHON_INDEX_SECRET}]: has no effect, as no index is named"
    for each in skipped_extras(annotations):
        yield (
            f"metadata.annotations[{PYTHON_REQUIREMENTS}]: {each} installs nothing, as the image "
            "has PySpark; list the packages that you need of it, such as pandas and pyarrow"
        )


def dependency_conf(environment: Environment, conf: Conf) -> dict[str, str]:
    """The properties that put the folder on the driver's path, and send it to the executors.

    Spark 4.3 refuses a folder in `pyFiles`, so the script writes a zip that leads to the folder.
    """
    rest = (each for each in listed(conf, _PY_FILES) if each not in environment.shipped)
    archive = f"file://{PYTHON_ARCHIVE}#{PYTHON_CONTAINER}"
    return {
        _PY_FILES: ",".join([f"local://{_SITE}.zip", *rest]),
        "spark.archives": ",".join([*listed(conf, "spark.archives"), archive]),
    }


def main_file(environment: Environment | None, main: str) -> str:
    """A shipped main file runs from the folder, where its packages and their data are beside it."""
    is_shipped = main == f"local://{SHIPPED_DIR}/{basename(main)}"
    has_code = environment and _SHIPPED + CODE_ARCHIVE in environment.shipped
    return f"local://{_SITE}/{basename(main)}" if is_shipped and has_code else main


def with_installer(
    pod: Json, spark: str, environment: Environment, submit: SubmitArguments, given: str
) -> Json:
    """Adds the init container that fills the folder, and writes PROPERTIES from `given`."""
    settings = {
        "site": _SITE,
        "archive": PYTHON_ARCHIVE,
        "message": "/dev/termination-log",
        "index": environment.index,
        "sparkVersion": environment.spark_version,
        "ofSpark": OF_SPARK,
        "unpack": [each.removeprefix("file://") for each in environment.shipped],
        "beside": SHIPPED_DIR if submit.main_resource.startswith(f"local://{_SITE}/") else "",
        "oneImage": _has_one_image(pod, submit),
        "path": _executors_path(environment),
        "ownPath": _executors_own_path(submit),
    }
    words = SCRIPT, PROPERTIES, given, json.encode(settings).decode(), *environment.requirements
    writer = {
        "name": PYTHON_CONTAINER,
        "command": ["sh", "-c", _START, PYTHON_CONTAINER],
        # The kubelet expands `$(NAME)` in arguments, and reads `$$` as `$`.
        "args": [each.replace("$", "$$") for each in words],
    }
    pod = with_writer(pod, spark, writer, PYTHON_DIR, {}, _credentials(environment.secret))
    # The script passes the image's own path on to the executors, so it must not see the driver's.
    *others, added = pod["spec"]["initContainers"]
    added = added | {"env": [each for each in added["env"] if each["name"] != _PATH]}
    return pod | {"spec": pod["spec"] | {"initContainers": [*others, added]}}


def _credentials(secret: str) -> list[Json]:
    """The keys of a Secret of the type kubernetes.io/basic-auth."""
    keys = {"STOKER_INDEX_USER": "username", "STOKER_INDEX_PASSWORD": "password"}
    return [
        {"name": name, "valueFrom": {"secretKeyRef": {"name": secret, "key": key}}}
        for name, key in keys.items()
        if secret
    ]


def _executors_path(environment: Environment) -> list[str]:
    """A worker starts where its executor keeps the files, or in Spark 4 in a folder below that.

    The absolute path is for the workers that a driver starts, as it does under a local master.
    """
    in_image = [each for each in environment.other_wheels if each.startswith("local:")]
    fetched = (unquote(basename(each)) for each in environment.other_wheels if each not in in_image)
    return [
        _SITE,
        *(folder + name for name in (PYTHON_CONTAINER, *fetched) for folder in ("", "../")),
        *("/" + unquote(each).removeprefix("local:").lstrip("/") for each in in_image),
    ]


def _executors_own_path(submit: SubmitArguments) -> str:
    """The path that the manifest gives the executors. Spark's variable would override it."""
    container, _ = _executors_container(submit)
    has_variable = any(each.get("name") == _PATH for each in container.get("env", ()))
    return submit.conf.get(EXECUTOR_ENV + _PATH) or (f"$({_PATH})" if has_variable else "")


def _has_one_image(pod: Json, submit: SubmitArguments) -> bool:
    """Code that was compiled for one image's Python and C library may crash in another.

    One tag stands for another image on each architecture.
    """
    conf = submit.conf
    if not makes_executors(conf):
        return True
    selectors = (each["spec"].get("nodeSelector") or {} for each in (pod, executor_probe(submit)))
    architectures = {str(each[_ARCH]) for each in selectors if _ARCH in each}
    driver, executor = (
        conf.get(f"{K8S}{role}.container.image") or conf.get(K8S + "container.image")
        for role in ("driver", "executor")
    )
    return driver == executor and len(architectures) < 2


def _executors_container(submit: SubmitArguments) -> tuple[Json, list[Json]]:
    pod = (submit.executor_template or {}).get("spec") or {}
    return split_containers(pod, submit.conf.get(K8S + "executor.podTemplateContainerName"))
