"""Step 1 of rendering: translates the manifest's fields into Spark properties."""

from collections.abc import Iterable, Iterator, Mapping
from posixpath import join, normpath

from stoker.core.api.annotations import ACCOUNT_HINT, SCHEDULED_DATE, SCHEDULED_TIME
from stoker.core.api.application import Manifest
from stoker.core.api.platform import Platform
from stoker.core.api.spec import DynamicAllocation, Spec
from stoker.core.api.spec_pods import PodSettings
from stoker.core.kube import labels
from stoker.core.kube.kinds import Json
from stoker.core.kube.problems import Problem
from stoker.core.submission.plan import LONGEST
from stoker.core.submission.spark import settings
from stoker.core.submission.spark.conf_files import platform_defaults, template_file
from stoker.core.submission.spark.features import LOCAL_DIR
from stoker.core.submission.spark.settings import DYNAMIC, INSTANCES, K8S, K8S_DRIVER, K8S_EXECUTOR
from stoker.core.submission.spark.submit_arguments import Role

EXECUTOR_ENV = "spark.executorEnv."

Property = tuple[str, object, str]
"""A key, its value (None if the field is not set), and the path of the field."""

_ACCOUNT = K8S + "authenticate.driver.serviceAccountName"
_SECRET_FILES = {
    "GCPServiceAccount": ("GOOGLE_APPLICATION_CREDENTIALS", "key.json"),
    "HadoopDelegationToken": ("HADOOP_TOKEN_FILE_LOCATION", "hadoop.token"),
}
_CONF_VOLUMES = ("emptyDir", "hostPath", "nfs", "persistentVolumeClaim")
_DEFAULTS = {
    "spark.driver.cores": "1",
    "spark.driver.memory": "1g",
    "spark.executor.cores": "1",
    "spark.executor.memory": "1g",
}


def roles_of(spec: Spec) -> tuple[tuple[Role, PodSettings], ...]:
    return ("driver", spec.driver), ("executor", spec.executor)


def conf_of(manifest: Manifest, spec: Spec, platform: Platform) -> dict[str, str]:
    """The Spark properties. The manifest overrides the platform's defaults, and they Kubeflow's."""
    conf = {
        **_DEFAULTS,
        **platform_defaults(platform),
        **_default_account(spec, platform),
        **_formatted(_settings(manifest, spec)),
    }
    if not conf.get(INSTANCES) and not settings.is_on(conf, DYNAMIC + "enabled"):
        conf[INSTANCES] = "1"
    if manifest.annotations:
        conf |= _hinted_account(dict(manifest.annotations), spec, conf, platform)
    return conf | _versioned_images(conf, spec.spark_version)


def _versioned_images(conf: Mapping[str, str], version: str) -> dict[str, str]:
    if not (version and settings.LABEL_VALUE.accepts(version)):
        return {}
    return {
        key: image.replace(settings.VERSION_IN_IMAGE, version)
        for key, image in conf.items()
        if key.endswith("container.image") and key.startswith(K8S)
    }


def unversioned_image(conf: Mapping[str, str]) -> Iterator[Problem]:
    """Stoker has no Spark whose version it could use. The driver has one for executors' images."""
    if settings.VERSION_IN_IMAGE in conf.get(
        K8S_DRIVER + "container.image", conf.get(K8S + "container.image", "")
    ):
        reason = f"the driver's image has {settings.VERSION_IN_IMAGE}"
        yield Problem("spec.sparkVersion", f"must be a version such as 4.0.4, because {reason}")


def _default_account(spec: Spec, platform: Platform) -> dict[str, str]:
    """Spark prefers the property to the template, so a template's account rules the flag out."""
    template = (spec.driver.template or {}).get("spec") or {}
    if template.get("serviceAccountName") or not platform.default_service_account:
        return {}
    return {_ACCOUNT: platform.default_service_account}


def _hinted_account(
    annotations: Mapping[str, str], spec: Spec, conf: Mapping[str, str], platform: Platform
) -> dict[str, str]:
    """The hint is a client's guess, so an account that is named anywhere else rules it out."""
    hint = annotations.get(ACCOUNT_HINT, "")
    if conf.get(_ACCOUNT) or not settings.OBJECT_NAME.accepts(hint):
        return {}
    for template in (spec.driver.template, template_file(conf, "driver", platform).value_or(None)):
        pod = (template or {}).get("spec")
        if isinstance(pod, dict) and (pod.get("serviceAccountName") or pod.get("serviceAccount")):
            return {}
    return {_ACCOUNT: hint}


def origins(manifest: Manifest, spec: Spec) -> dict[str, str]:
    """The path of the field that each of the manifest's settings came from."""
    return {key: path for key, value, path in _settings(manifest, spec) if value is not None}


def allocation_conf(allocation: DynamicAllocation) -> dict[str, str]:
    return _formatted(_allocation(allocation))


def scratch_volumes(spec: Spec, pod: PodSettings) -> Iterator[tuple[Json, Json, str | None]]:
    """Each `spark-local-dir-*` mount, its volume, and the volume's type if conf can describe it."""
    mounts = [mount for mount in pod.volume_mounts if mount["name"].startswith(LOCAL_DIR)]
    declared = {volume["name"]: volume for volume in spec.volumes} if mounts else {}
    for mount in mounts:
        # `check.py` reports a longer name. Skip it here, as every option's key would repeat it.
        if len(mount["name"]) <= LONGEST and (volume := declared.get(mount["name"])):
            yield mount, volume, next((t for t in _CONF_VOLUMES if t in volume), None)


def _formatted(properties: Iterable[Property]) -> dict[str, str]:
    return {
        key: str(value).lower() if isinstance(value, bool) else str(value)
        for key, value, _ in properties
        if value is not None
    }


def _each(*maps: tuple[str, Mapping[str, str], str]) -> list[Property]:
    """One property for each entry of each map, given as (key prefix, map, field's path)."""
    return [
        (prefix + key, value, f"{path}[{key}]")
        for prefix, entries, path in maps
        for key, value in entries.items()
    ]


def _settings(manifest: Manifest, spec: Spec) -> list[Property]:
    """Later settings win, in the order of Kubeflow's command line."""
    image, service = K8S + "container.image", K8S_DRIVER + "service."
    driver, executor = spec.driver, spec.executor
    secrets, factor = ",".join(spec.image_pull_secrets), spec.memory_overhead_factor
    inherited = {k: v for k, v in manifest.labels if not k.startswith(labels.KUEUE_PREFIX)}
    tick, day = map(dict(manifest.annotations).get, (SCHEDULED_TIME, SCHEDULED_DATE))
    name = None if spec.spark_conf.get(K8S_DRIVER + "pod.name") else f"{manifest.name}-driver"
    keep = executor.delete_on_termination
    return [
        (image, spec.image or None, "spec.image"),
        (image + ".pullPolicy", spec.image_pull_policy or None, "spec.imagePullPolicy"),
        (image + ".pullSecrets", secrets or None, "spec.imagePullSecrets"),
        (K8S + "pyspark.pythonVersion", spec.python_version or None, "spec.pythonVersion"),
        (K8S + "memoryOverheadFactor", factor or None, "spec.memoryOverheadFactor"),
        (K8S + "submission.waitAppCompletion", False, "spec"),
        *_each(
            ("", spec.spark_conf, "spec.sparkConf"),
            ("spark.hadoop.", spec.hadoop_conf, "spec.hadoopConf"),
        ),
        *_dependencies(spec),
        *_pod("driver", driver, spec, inherited),
        *_pod("executor", executor, spec, inherited),
        (K8S + "driverEnv.STOKER_SCHEDULED_TIME", tick, f"metadata.annotations[{SCHEDULED_TIME}]"),
        (K8S + "driverEnv.STOKER_SCHEDULED_DATE", day, f"metadata.annotations[{SCHEDULED_DATE}]"),
        (K8S_DRIVER + "pod.name", name, "metadata.name"),
        (K8S_DRIVER + "pod.name", driver.pod_name or None, "spec.driver.podName"),
        (K8S_DRIVER + "master", driver.kubernetes_master or None, "spec.driver.kubernetesMaster"),
        *_each(
            (service + "label.", driver.service_labels, "spec.driver.serviceLabels"),
            (service + "annotation.", driver.service_annotations, "spec.driver.serviceAnnotations"),
            (K8S + "node.selector.", spec.node_selector, "spec.nodeSelector"),
        ),
        # Kueue writes 0 for a count that was left out.
        (INSTANCES, executor.instances or None, "spec.executor.instances"),
        (K8S_EXECUTOR + "deleteOnTermination", keep, "spec.executor.deleteOnTermination"),
        *_allocation(spec.dynamic_allocation),
    ]


def _dependencies(spec: Spec) -> Iterator[Property]:
    deps = spec.deps
    for key, items, field in (
        ("spark.jars", deps.jars, "jars"),
        ("spark.files", deps.files, "files"),
        ("spark.archives", deps.archives, "archives"),
        ("spark.submit.pyFiles", deps.py_files, "pyFiles"),
        ("spark.jars.packages", deps.packages, "packages"),
        ("spark.jars.excludes", deps.exclude_packages, "excludePackages"),
        ("spark.jars.repositories", deps.repositories, "repositories"),
    ):
        if items:
            yield key, ",".join(items), f"spec.deps.{field}"


def _pod(role: Role, pod: PodSettings, spec: Spec, inherited: Mapping[str, str]) -> list[Property]:
    own, k8s, path = f"spark.{role}.", f"{K8S}{role}.", f"spec.{role}."
    env = K8S + "driverEnv." if role == labels.DRIVER else EXECUTOR_ENV
    account = f"{K8S}authenticate.{role}.serviceAccountName"
    references = {name: f"{ref.name}:{ref.key}" for name, ref in pod.env_secret_key_refs.items()}
    return [
        (k8s + "container.image", pod.image or spec.image or None, path + "image"),
        (own + "cores", pod.cores, path + "cores"),
        (k8s + "request.cores", pod.core_request or None, path + "coreRequest"),
        (k8s + "limit.cores", pod.core_limit or None, path + "coreLimit"),
        (own + "memory", pod.memory or None, path + "memory"),
        (own + "memoryOverhead", pod.memory_overhead or None, path + "memoryOverhead"),
        (own + "extraJavaOptions", pod.java_options or None, path + "javaOptions"),
        (account, pod.service_account or None, path + "serviceAccount"),
        *_each(
            (k8s + "label.", inherited, "metadata.labels"),
            (k8s + "label.", pod.labels, path + "labels"),
            (k8s + "annotation.", pod.annotations, path + "annotations"),
            (k8s + "secretKeyRef.", references, path + "envSecretKeyRefs"),
            (env, pod.env_vars, path + "envVars"),
        ),
        *_secrets(role, pod, env),
        *_scratch(role, pod, spec),
    ]


def _secrets(role: Role, pod: PodSettings, env: str) -> Iterator[Property]:
    k8s, path = f"{K8S}{role}.", f"spec.{role}."
    for index, secret in enumerate(pod.secrets):
        yield f"{k8s}secrets.{secret.name}", secret.path, f"{path}secrets[{index}].name"
        if secret.secret_type in _SECRET_FILES:
            variable, file = _SECRET_FILES[secret.secret_type]
            yield env + variable, normpath(join(secret.path, file)), path + "secrets"


def _scratch(role: Role, pod: PodSettings, spec: Spec) -> Iterator[Property]:
    path = f"spec.{role}.volumeMounts"
    sources = {}
    for mount, volume, kind in scratch_volumes(spec, pod):
        if kind:
            prefix = f"{K8S}{role}.volumes.{kind}.{mount['name']}."
            sources[prefix] = volume[kind], f"spec.volumes[{mount['name']}]"
            yield prefix + "mount.path", mount["mountPath"], path
            for option in ("subPath", "subPathExpr", "readOnly"):
                yield f"{prefix}mount.{option}", mount.get(option) or None, path
    for prefix, (source, where) in sources.items():
        for option, value in source.items():
            yield f"{prefix}options.{option}", value or None, where


def _allocation(allocation: DynamicAllocation) -> Iterator[Property]:
    if allocation.enabled:
        tracking = allocation.shuffle_tracking_enabled is not False
        timeout = allocation.shuffle_tracking_timeout
        for key, value, field in (
            ("enabled", True, "enabled"),
            ("initialExecutors", allocation.initial_executors, "initialExecutors"),
            ("minExecutors", allocation.min_executors, "minExecutors"),
            ("maxExecutors", allocation.max_executors, "maxExecutors"),
            ("shuffleTracking.enabled", tracking, "shuffleTrackingEnabled"),
            ("shuffleTracking.timeout", timeout, "shuffleTrackingTimeout"),
        ):
            yield DYNAMIC + key, value, f"spec.dynamicAllocation.{field}"
