"""What the operator's flags add to every manifest, and which `sparkConf` keys they forbid."""

from collections.abc import Mapping

from msgspec import Struct

from stoker.core.kube.arguments import check_fields
from stoker.core.kube.frozen import EMPTY
from stoker.core.kube.kinds import Json

HADOOP_CONF_DIR = "HADOOP_CONF_DIR"
SPARK_CONF_DIR = "SPARK_CONF_DIR"
SUBMITTERS_VARIABLES = (
    HADOOP_CONF_DIR,
    "HADOOP_USER_NAME",
    "PYSPARK_DRIVER_PYTHON",
    "PYSPARK_PYTHON",
    SPARK_CONF_DIR,
    "SPARK_LOCAL_DIRS",
    "SPARK_USER",
)
"""The variables by which `spark-submit`'s own environment shapes a job."""

LOAD_SPARK_DEFAULTS = "LoadSparkDefaults"
DEFAULT_TIME_TO_LIVE = "DefaultTimeToLive"

_AUTHENTICATE = "spark.kubernetes.authenticate"
_NO_TOKENS = "pods act as their service account; use spec.driver.serviceAccount"

IMAGE_AND_ACCOUNT = {
    "spark.kubernetes.container.image": "spec.image",
    "spark.kubernetes.driver.container.image": "spec.driver.image",
    "spark.kubernetes.executor.container.image": "spec.executor.image",
    f"{_AUTHENTICATE}.driver.serviceAccountName": "spec.driver.serviceAccount",
    f"{_AUTHENTICATE}.executor.serviceAccountName": "spec.executor.serviceAccount",
}
"""The keys that a flag allows, as Kubeflow did before 2.5.2, and the field for each."""

_ALWAYS = {
    "spark.master": "the operator sets the master; remove this key",
    "spark.kubernetes.driver.master": "use spec.driver.kubernetesMaster",
    **{
        f"{_AUTHENTICATE}{role}.oauthToken{file}": _NO_TOKENS
        for role in ("", ".driver", ".executor")
        for file in ("", "File")
    },
}
_BY_DEFAULT = _ALWAYS | {
    key: f"use {field}, or give the operator --allow-image-and-account-conf"
    for key, field in IMAGE_AND_ACCOUNT.items()
}


class Platform(Struct, frozen=True, kw_only=True, eq=False):
    """What the operator's flags and `--spark-conf-dir` add to every manifest.

    It is compared by identity, so that it can be part of a cache's key.
    """

    master: str = "k8s://https://kubernetes.default.svc:443"
    conf_files: Mapping[str, str] = EMPTY
    """The text of each file in `--spark-conf-dir`, by name."""
    pod_templates: Mapping[str, Json] = EMPTY
    """The parsed content of each of those files that holds a pod template."""
    conf_dir: str = ""
    defaults: Mapping[str, str] = EMPTY
    """Spark properties that count as the first lines of `spark-defaults.conf`."""
    environment: Mapping[str, str] = EMPTY
    """The operator's environment variables that `spark-submit` would read."""
    hadoop_files: Mapping[str, str] = EMPTY
    """The text of each file in the operator's `HADOOP_CONF_DIR`, by name."""
    image_and_account_conf: bool = False
    """Whether `sparkConf` may name images and service accounts."""
    default_service_account: str = ""
    """The account of a driver or a Connect server whose manifest names none."""
    python_index: str = ""
    """The index of a job's Python requirements, unless the job or its namespace names one."""
    python_index_secret: str = ""
    """The Secret, in each job's namespace, with the credentials for that index."""
    ui_service: bool = True
    ingress_url_format: str = ""
    ingress_class_name: str = ""
    ingress_tls: tuple[Json, ...] = ()
    ingress_annotations: Mapping[str, str] = EMPTY
    allowed_ingress_hosts: tuple[str, ...] = ()
    """The hosts, each with an optional path, that a manifest may name in an Ingress."""
    allowed_ingress_annotations: tuple[str, ...] = ()
    """The annotations' keys that a manifest may put on an Ingress, besides the safe ones."""
    http_route_parents: tuple[Json, ...] = ()
    """The Gateways of each web UI's HTTPRoute. With none, it gets an Ingress."""
    driver_pdb: bool = False
    batch_scheduler: bool = False
    default_batch_scheduler: str = ""
    kube_scheduler_names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_fields(self)


def is_true(text: str) -> bool:
    """A switch, as Go reads it."""
    return text.lower() in ("true", "t", "1")


def feature_gates(flag: str, on: bool = True) -> set[str]:
    """The gates that `--feature-gates=A=true,B=false` turns on, or else those that it turns off."""
    pairs = (pair.partition("=") for pair in flag.split(","))
    return {name.strip() for name, _, value in pairs if value and is_true(value.strip()) is on}


def reserved_keys(platform: Platform) -> Mapping[str, str]:
    return _ALWAYS if platform.image_and_account_conf else _BY_DEFAULT
