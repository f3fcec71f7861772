"""Everything that can be wrong with a SparkConnect, each fault under its field."""

from collections.abc import Iterator

from msgspec import Struct

from stoker.core.api.connect import Connect
from stoker.core.api.connect_spec import ConnectSpec
from stoker.core.api.reserved_conf import RESERVED
from stoker.core.connect.conf import CONNECT_PORT_KEY, asked_conf, executor_image
from stoker.core.kube import labels
from stoker.core.kube.problems import Problem
from stoker.core.submission.check import (
    allocation_problems,
    name_problems,
    shape_problems,
    template_problems,
)
from stoker.core.submission.spark.settings import (
    COUNT,
    K8S,
    LABEL_VALUE,
    MEMORY_FORMS,
    PORT,
    malformed,
    mismatch,
)
from stoker.core.submission.spark.template import split_containers

_FORMS = {
    **MEMORY_FORMS,
    "spark.driver.cores": COUNT,
    "spark.executor.cores": COUNT,
    "spark.ui.port": PORT,
    CONNECT_PORT_KEY: PORT,
}
_LONGEST_NAME = 63 - len("-server")


class _Metadata(Struct):
    name: str = ""
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}


class _Port(Struct):
    port: int
    name: str = ""


class _ServiceSpec(Struct):
    selector: dict[str, str] = {}
    ports: list[_Port] = []


class _Service(Struct):
    metadata: _Metadata | None = None
    spec: _ServiceSpec | None = None


def connect_problems(connect: Connect, spec: ConnectSpec) -> Iterator[Problem]:
    """A spec with none of these can be rendered."""
    yield from name_problems("metadata.name", connect.meta.name, _LONGEST_NAME)
    yield from mismatch("spec.sparkVersion", spec.spark_version, LABEL_VALUE)
    yield from allocation_problems(spec.dynamic_allocation)
    yield from _conf_problems(connect, spec)
    misshapen = [
        *template_problems("spec.server.template", spec.server.template),
        *template_problems("spec.executor.template", spec.executor.template),
        *shape_problems("spec.server.service", spec.server.service, _Service | None),
    ]
    yield from misshapen or _embedded_problems(spec)


def _embedded_problems(spec: ConnectSpec) -> Iterator[Problem]:
    pod = (spec.server.template or {}).get("spec", {})
    container, _ = split_containers(pod, labels.DRIVER_CONTAINER)
    images = {"server": container.get("image") or spec.image, "executor": executor_image(spec)}
    for role, image in images.items():
        if not image:
            yield Problem("spec.image", f"is required, since spec.{role}.template names no image")
    if name := (spec.server.service or {}).get("metadata", {}).get("name"):
        yield from name_problems("spec.server.service.metadata.name", name, 63)


def _conf_problems(connect: Connect, spec: ConnectSpec) -> Iterator[Problem]:
    fields = {
        "spark.driver.memory": spec.server.memory and "spec.server.memory",
        "spark.executor.memory": spec.executor.memory and "spec.executor.memory",
    }
    for problem in malformed(asked_conf(spec), _FORMS):
        path = fields.get(problem.path) or f"spec.sparkConf[{problem.path}]"
        yield Problem(path, problem.message)
    for key in sorted(spec.spark_conf.keys() & RESERVED.keys()):
        yield Problem(
            f"spec.sparkConf[{key}]",
            "is not allowed: the operator sets the master, and the templates set "
            "images and service accounts",
        )
    namespace = connect.meta.namespace
    if spec.spark_conf.get(K8S + "namespace", namespace) != namespace:
        yield Problem(f"spec.sparkConf[{K8S}namespace]", f"must be {namespace}, or left out")
    for field, conf in (("sparkConf", spec.spark_conf), ("hadoopConf", spec.hadoop_conf)):
        for key, value in conf.items():
            if "=" in key:
                yield Problem(f"spec.{field}[{key}]", "a key cannot hold '='")
            # No argument can hold a NUL, and Spark's launcher would drop a carriage return.
            if {"\0", "\r"} & set(key + value):
                yield Problem(f"spec.{field}[{key}]", "cannot hold a NUL or a carriage return")
