"""From a SparkConnect to its server pod, its Service and the executors' template."""

from msgspec import json, to_builtins
from returns.result import Failure, Result, Success

from stoker.core.api.annotations import SECRET_CONF
from stoker.core.api.fingerprint import fingerprint_of_all
from stoker.core.api.limits import too_much_metadata
from stoker.core.api.platform import Platform
from stoker.core.api.validation import decode_checked, unknown_key_warnings
from stoker.core.application.policy import NOT_FOR_SERVERS, without_effect
from stoker.core.connect.check import connect_problems, rendered_problems
from stoker.core.connect.command import readiness_probe, server_command
from stoker.core.connect.conf import (
    TEMPLATE_FILENAME,
    TEMPLATE_PATH,
    asked_conf,
    operator_conf,
    overridden_warnings,
    pod_labels,
)
from stoker.core.connect.resource import (
    Connect,
    ConnectPlan,
    ConnectSpec,
    Server,
    full_spec,
    server_name,
)
from stoker.core.connect.service import SERVER_ROLE, object_labels, service_for, service_source
from stoker.core.connect.shell_syntax import shell_syntax, unknown_variables
from stoker.core.kube import labels
from stoker.core.kube.decoding import decode
from stoker.core.kube.kinds import CONNECT, Json
from stoker.core.kube.objects import with_controller
from stoker.core.kube.problems import Invalid, first_problems, first_warnings, invalid
from stoker.core.kube.quantities import parse_quantity
from stoker.core.submission.checks.conf_warnings import conf_warnings
from stoker.core.submission.pods import secret_conf
from stoker.core.submission.pods.init_containers import with_init_containers, written_properties
from stoker.core.submission.spark.executors import without_default_resize_policy
from stoker.core.submission.spark.resources import normalized_memory, total_memory
from stoker.core.submission.spark.submit_arguments import Conf, split_containers, template_text

_VOLUME = "spark-conf"


def render_connect(connect: Connect, platform: Platform) -> Result[ConnectPlan, Invalid]:
    """The objects of this SparkConnect, or everything that is wrong with it."""
    try:
        return decode_checked(full_spec(connect), ConnectSpec).bind(
            lambda spec: _plan(connect, spec, platform)
        )
    except RecursionError:
        return Failure(invalid("spec", "nested too deeply"))


def config_map_name(connect: Connect) -> str:
    """The name of the ConfigMap that holds the executors' template."""
    return f"{connect.meta.name}-conf"


def server_source(connect: Connect) -> Json:
    """What a server's fingerprint covers: the spec without the Service, and the Secrets' names."""
    written = decode(connect.spec, Json).unwrap()
    if secrets := secret_conf.secret_properties(connect.annotations):
        written[SECRET_CONF] = to_builtins(secrets)
    for process in filter(None, map(written.get, ("server", "executor"))):
        for field in process.keys() & {"coreRequest", "coreLimit"}:
            # A typed client rewrites 1 as "1" and "0.5" as "500m", which is no edit.
            process[field] = str(parse_quantity(str(process[field])) or "")
    return written | {"server": (written.get("server") or {}) | {"service": None}}


def _plan(connect: Connect, spec: ConnectSpec, platform: Platform) -> Result[ConnectPlan, Invalid]:
    if excess := tuple(too_much_metadata(connect.labels, connect.annotations)):
        return Failure(Invalid(excess))
    asked, unknown = asked_conf(spec)
    faults = first_problems(connect_problems(connect, spec, (asked, unknown), platform))
    if faults.problems:
        refused = {each.path for each in faults.problems}
        cures = (each for each in shell_syntax(spec) if each.path in refused)
        return Failure(first_problems((*faults.problems, *cures)))
    digest = fingerprint_of_all(server_source(connect))
    own = operator_conf(connect, spec, platform)
    secrets = secret_conf.secret_properties(connect.annotations)
    own = {**own, **secret_conf.redaction(asked | unknown, secrets)}
    conf = {**asked, **normalized_memory(asked), **own}
    with_variables = {key: text for key, text in unknown.items() if key not in own}
    config_map = _config_map(connect, spec, digest)
    template = spec.server.template or {}
    given, others = split_containers(template.get("spec", {}), labels.DRIVER_CONTAINER)
    whole_conf = conf | with_variables
    file = written_properties(whole_conf, secrets)
    options = ("--properties-file", file) if file else ()
    container = _container(given, spec, conf, with_variables, options)
    pod = {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": _pod_metadata(connect, spec, template.get("metadata", {}), digest),
        "spec": _pod_spec(
            template.get("spec", {}), [container, *others], config_map["metadata"]["name"], platform
        ),
    }
    if (faults := first_problems(rendered_problems(spec, pod, conf, with_variables))).problems:
        return Failure(faults)
    pod = with_init_containers(pod, container["name"], whole_conf, secrets, "")
    source = service_source(connect, spec, conf)
    return Success(
        ConnectPlan(
            pod=with_controller(pod, CONNECT, connect.meta),
            config_map=with_controller(config_map, CONNECT, connect.meta),
            service=with_controller(service_for(connect, spec, source), CONNECT, connect.meta),
            service_source=source,
            container=container["name"],
            fingerprint=digest,
            warnings=(
                *unknown_key_warnings(ConnectSpec, json.decode(connect.spec)),
                *first_warnings(conf_warnings(spec.spark_conf, spec.hadoop_conf)),
                *overridden_warnings(spec),
                *without_effect(connect.annotations, NOT_FOR_SERVERS, "a Connect server"),
                *first_warnings(unknown_variables(spec, container)),
            ),
        )
    )


def _config_map(connect: Connect, spec: ConnectSpec, digest: str) -> Json:
    template = spec.executor.template or {}
    given = template.get("metadata", {})
    metadata = {
        "labels": pod_labels(connect, given.get("labels", {})),
        "annotations": given.get("annotations", {}),
    }
    pod = without_default_resize_policy(template.get("spec", {}), labels.EXECUTOR_CONTAINER)
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {
            "name": config_map_name(connect),
            "namespace": connect.meta.namespace,
            "labels": object_labels(connect, digest),
        },
        "data": {TEMPLATE_FILENAME: template_text({"metadata": metadata, "spec": pod})},
    }


def _pod_metadata(connect: Connect, spec: ConnectSpec, given: Json, digest: str) -> Json:
    identity = {
        labels.ROLE: SERVER_ROLE,
        labels.FINGERPRINT: digest,
        "spark-version": spec.spark_version,
    }
    return {
        "name": server_name(connect),
        "namespace": connect.meta.namespace,
        "labels": pod_labels(connect, connect.labels, given.get("labels", {})) | identity,
        "annotations": given.get("annotations", {}),
    }


def _pod_spec(given: Json, containers: list[Json], config_map: str, platform: Platform) -> Json:
    items = [{"key": TEMPLATE_FILENAME, "path": TEMPLATE_FILENAME}]
    volume = {"name": _VOLUME, "configMap": {"name": config_map, "items": items}}
    # The API server still reads `serviceAccount`, the old name of `serviceAccountName`.
    named = given.get("serviceAccountName") or given.get("serviceAccount")
    if platform.default_service_account and not named:
        given = given | {"serviceAccountName": platform.default_service_account}
    return given | {
        "restartPolicy": "Never",
        "containers": containers,
        "volumes": [*given.get("volumes", ()), volume],
    }


def _container(
    given: Json,
    spec: ConnectSpec,
    conf: Conf,
    with_variables: Conf,
    options: tuple[str, ...],
) -> Json:
    mount = {"name": _VOLUME, "mountPath": TEMPLATE_PATH, "subPath": TEMPLATE_FILENAME}
    return {
        "readinessProbe": readiness_probe(conf, with_variables),
        **given,
        "name": given.get("name") or labels.DRIVER_CONTAINER,
        "image": given.get("image") or spec.image,
        **server_command({**conf, **with_variables}, *options),
        "env": _environment(given.get("env", [])),
        "resources": _resources(given.get("resources", {}), spec.server, conf),
        "volumeMounts": [*given.get("volumeMounts", ()), mount | {"readOnly": True}],
    }


def _environment(given: list[Json]) -> list[Json]:
    """Stoker's variables come first, so that the user's can refer to them."""
    address = {"valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}
    own: dict[str, Json] = {
        "POD_IP": address,
        # Spark advertises this to executors, and brackets it if it is an IPv6 address.
        "SPARK_LOCAL_HOSTNAME": address,
        # Some distributions make `spark-submit` a Connect client by default.
        "SPARK_CONNECT_MODE": {"value": "0"},
    }
    others = [variable for variable in given if variable["name"] not in own]
    return [{"name": name, **source} for name, source in own.items()] + others


def _resources(given: Json, server: Server, conf: Conf) -> Json:
    """The CPU and GPU fields beat the template. `memory` is the request if that sets no memory."""
    requests, limits = dict(given.get("requests", {})), dict(given.get("limits", {}))
    if server.core_limit:
        limits["cpu"] = str(server.core_limit)
    # Kubeflow 2.5 and Stoker 0.1.0 ran a server with more `cores` than its template's limit.
    limit = parse_quantity(str(limits.get("cpu")))
    cores = None if limit is not None and limit < (server.cores or 0) else server.cores
    if request := server.core_request or cores:
        requests["cpu"] = str(request)
    if server.memory and "memory" not in limits:
        requests.setdefault("memory", f"{total_memory(conf, 'driver', 'java')}Mi")
    if server.gpu:
        requests[server.gpu.name] = limits[server.gpu.name] = str(server.gpu.quantity)
    return given | {"requests": requests} | ({"limits": limits} if limits else {})
