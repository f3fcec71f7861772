"""Spark's feature steps, which give the driver its command, variables, volumes and mounts."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from stoker.core.kube.kinds import Json
from stoker.core.kube.problems import Problem
from stoker.core.submission.run_ids import Run
from stoker.core.submission.spark.conf_files import TRIMMED
from stoker.core.submission.spark.settings import K8S, K8S_DRIVER, Families, is_on, listed
from stoker.core.submission.spark.submit_arguments import (
    NO_RESOURCE,
    Conf,
    SubmitArguments,
    resource_type,
)
from stoker.core.submission.spark.unsupported import TOKEN_KEY, TOKEN_SECRET
from stoker.core.submission.spark.volumes import Volume, pod_volume, volume_mount

CONF_DIR = "/opt/spark/conf"
PROPERTIES_FILE = "spark.properties"
SHIPPED_DIR = "/etc/stoker/files"
"""Where `stoker submit` mounts local files. The driver serves a `file:` there to its executors."""

PYTHON_DIR = "/var/cache/stoker-python"
PYTHON_ARCHIVE = f"{PYTHON_DIR}/packages.tar.gz"
"""The job's Python packages, which an init container of the driver packs."""

_JARS = "spark.jars"
_IN_DRIVER = (f"file://{SHIPPED_DIR}/", f"file://{PYTHON_ARCHIVE}#")
_PY_FILES = "spark.submit.pyFiles"
_DEPENDENCIES = (_JARS, "spark.files", "spark.archives", _PY_FILES)
_RUNNERS = {
    "python": "org.apache.spark.deploy.PythonRunner",
    "r": "org.apache.spark.deploy.RRunner",
}
_SCHEME = re.compile(r"(?!file:)[A-Za-z][A-Za-z0-9+.-]*:.")
_NOT_IN_URI = re.compile(r'[\s\x00-\x1f\x7f"<>\\^`{|}]|%(?![0-9A-Fa-f]{2})')
_LEADING_BLANK = tuple(TRIMMED)

HADOOP_CONFIG_MAP = K8S + "hadoop.configMapName"
LOCAL_DIR = "spark-local-dir-"
TEMPLATE_KEY = "podspec-configmap-key"
TEMPLATE_DIR = "/opt/spark/pod-template"
TEMPLATE_NAME = "pod-spec-template.yml"

_TOKEN_DIR = "/mnt/secrets/hadoop-credentials"
HADOOP_VOLUME = "hadoop-properties"
HADOOP_DIR = "/opt/hadoop/conf"


def application_problems(submit: SubmitArguments, conf: Conf) -> Iterator[Problem]:
    """Reports files that `spark-submit` would have to upload, and a missing main class."""
    main, kind = submit.main_resource, resource_type(submit.main_resource)
    # Spark uploads no R file: the driver looks for it under the same path.
    if main != NO_RESOURCE and not (kind == "r" and main.startswith(("/", "file:/"))):
        yield from _unreachable("main_resource", main)
    # The driver reads the main class from the manifest of a jar only if it downloads the jar.
    if kind == "java" and not submit.main_class and main.startswith((NO_RESOURCE, "local:")):
        yield Problem("main_class", "is required for a JVM application, such as com.example.Main")
    for key in _DEPENDENCIES:
        for uri in listed(conf, key):
            yield from _unreachable(key, uri)


def dependency_properties(submit: SubmitArguments, conf: Conf) -> Conf:
    """The properties that list dependencies. A JVM application's own jar is added to them."""
    lists = {key: listed(conf, key) for key in _DEPENDENCIES if key in conf or key == _PY_FILES}
    if resource_type(submit.main_resource) == "java":
        jars = lists.setdefault(_JARS, [])
        if submit.main_resource != NO_RESOURCE:
            jars.append(submit.main_resource)
    return {key: ",".join(uris) for key, uris in lists.items()}


def driver_arguments(submit: SubmitArguments, properties: Conf) -> list[str]:
    main = submit.main_resource
    main_class = _RUNNERS.get(resource_type(main), submit.main_class)
    return [
        "driver",
        *(("--proxy-user", submit.proxy_user) if submit.proxy_user else ()),
        "--properties-file",
        submit.properties_file or f"{CONF_DIR}/{PROPERTIES_FILE}",
        *_untrimmed(properties),
        *(word for key, value in submit.late_conf.items() for word in ("--conf", f"{key}={value}")),
        *(("--class", main_class) if main_class else ()),
        f"file:{main}" if main.startswith("/") else main,
        *submit.arguments,
    ]


def _untrimmed(properties: Conf) -> Iterator[str]:
    """Passes values with a leading space as `--conf` too, as Spark trims those in the file."""
    for key, value in properties.items():
        if value.startswith(_LEADING_BLANK) and "=" not in key:
            yield "--conf"
            # The kubelet expands `$(NAME)` in arguments, and reads `$$` as `$`.
            yield f"{key}={value}".replace("$", "$$")


def _unreachable(path: str, uri: str) -> Iterator[Problem]:
    if not (_SCHEME.match(uri) or uri.startswith(_IN_DRIVER)):
        yield Problem(
            path,
            f"{uri!r} would be uploaded from the operator's own files; use local:///path for a "
            "file in the image, a URL such as s3a://bucket/path that the driver can fetch, or "
            "`stoker submit` for a file beside the manifest",
        )
    elif illegal := _NOT_IN_URI.search(uri):
        yield Problem(
            path, f"{uri!r} is not a URI; percent-encode {illegal[0]!r}, as %20 stands for a space"
        )


class Addition(Struct, frozen=True):
    """What one step appends to the pod's volumes and the Spark container's mounts and variables."""

    volumes: Sequence[Json] = ()
    mounts: Sequence[Json] = ()
    env: Sequence[Json] = ()


def environment(found: Families, run: Run, user: str) -> Addition:
    """Spark's own variables, `driverEnv.*` and `secretKeyRef.*`."""
    pod_ip = {"fieldRef": {"apiVersion": "v1", "fieldPath": "status.podIP"}}
    return Addition(
        env=[
            _variable("SPARK_USER", user),
            _variable("SPARK_APPLICATION_ID", run.application_id),
            *(_variable(name, value) for name, value in found[K8S + "driverEnv."].items()),
            {"name": "SPARK_DRIVER_BIND_ADDRESS", "valueFrom": pod_ip},
            *(_from_secret(name, ref) for name, ref in found[K8S_DRIVER + "secretKeyRef."].items()),
        ]
    )


def secrets(found: Families) -> Iterator[Addition]:
    """Mounts each Secret at the path that its `secrets.<name>` property gives."""
    for name, path in found[K8S_DRIVER + "secrets."].items():
        yield _mounted(f"{name}-volume", {"secret": {"secretName": name}}, path)


def conf_volumes(volumes: list[Volume]) -> Addition:
    return Addition(list(map(pod_volume, volumes)), list(map(volume_mount, volumes)))


def python(conf: Conf, own: Conf) -> Addition:
    """Names the Python interpreters, from the conf or else the operator's variables (`own`)."""
    everywhere = conf.get("spark.pyspark.python")
    chosen = {
        "PYSPARK_PYTHON": everywhere or own.get("PYSPARK_PYTHON"),
        "PYSPARK_DRIVER_PYTHON": conf.get("spark.pyspark.driver.python", everywhere)
        or own.get("PYSPARK_DRIVER_PYTHON")
        or own.get("PYSPARK_PYTHON"),
    }
    return Addition(env=[_variable(name, path) for name, path in chosen.items() if path])


def hadoop_conf(config_map: str, files: Iterable[str]) -> Addition:
    """Mounts Hadoop's ConfigMap: only these files, or all of it if none is given."""
    items = [{"key": name, "path": name} for name in sorted(files)]
    source = {"name": config_map, "items": items} if items else {"name": config_map}
    return _mounted(HADOOP_VOLUME, {"configMap": source}, HADOOP_DIR, HADOOP_CONF_DIR=HADOOP_DIR)


def kerberos(conf: Conf) -> Iterator[Addition]:
    """Kerberos' settings and delegation tokens, from objects in the cluster."""
    if name := conf.get(K8S + "kerberos.krb5.configMapName"):
        yield Addition(
            [{"name": "krb5-file", "configMap": {"name": name}}],
            [{"name": "krb5-file", "mountPath": "/etc/krb5.conf", "subPath": "krb5.conf"}],
        )
    if name := conf.get(TOKEN_SECRET):
        source, file = {"secret": {"secretName": name}}, f"{_TOKEN_DIR}/{conf[TOKEN_KEY]}"
        yield _mounted("hadoop-secret", source, _TOKEN_DIR, HADOOP_TOKEN_FILE_LOCATION=file)


def executor_template(config_map: str) -> Addition:
    """Mounts the executors' template outside the conf dir, which the driver copies to them."""
    items = [{"key": TEMPLATE_KEY, "path": TEMPLATE_NAME}]
    source = {"configMap": {"name": config_map, "items": items}}
    return _mounted("pod-template-volume", source, TEMPLATE_DIR)


def local_dirs(conf: Conf, own: Conf, mounts: list[Json], run: Run) -> Iterator[Addition]:
    """Sets `SPARK_LOCAL_DIRS` to the `spark-local-dir-*` mounts, or else to new emptyDirs."""
    paths = [mount["mountPath"] for mount in mounts if mount["name"].startswith(LOCAL_DIR)]
    if not paths:
        given = listed(own, "SPARK_LOCAL_DIRS") or listed(conf, "spark.local.dir")
        paths = given or [f"/var/data/spark-{run.submission_id}"]
        in_memory = is_on(conf, K8S + "local.dirs.tmpfs")
        for number, path in enumerate(paths, 1):
            source = {"emptyDir": {"medium": "Memory"} if in_memory else {}}
            yield _mounted(f"{LOCAL_DIR}{number}", source, path)
    yield Addition(env=[_variable("SPARK_LOCAL_DIRS", ",".join(paths))])


def conf_dir(config_map: str, files: list[str]) -> Addition:
    """`spark.properties` and the platform's files."""
    items = [{"key": name, "path": name, "mode": 0o644} for name in sorted(files)]
    source = {"configMap": {"name": config_map, "items": items}}
    return _mounted("spark-conf-volume-driver", source, CONF_DIR, SPARK_CONF_DIR=CONF_DIR)


def _mounted(name: str, source: Json, path: str, **env: str) -> Addition:
    variables = list(map(_variable, env, env.values()))
    return Addition([{"name": name, **source}], [{"name": name, "mountPath": path}], variables)


def _variable(name: str, value: str) -> Json:
    return {"name": name, "value": value}


def _from_secret(name: str, reference: str) -> Json:
    secret, key = reference.split(":")
    return {"name": name, "valueFrom": {"secretKeyRef": {"name": secret, "key": key}}}
