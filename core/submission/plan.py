"""What rendering takes and gives: the boundary between the lifecycle and submission."""

from collections.abc import Mapping

from msgspec import Struct

from stoker.core.kinds import Json, Kind


class Manifest(Struct, frozen=True):
    """The parts of a SparkApplication that decide its objects. `spec` is undecoded JSON."""

    name: str
    namespace: str
    uid: str
    labels: tuple[tuple[str, str], ...]
    spec: bytes


class Run(Struct, frozen=True):
    """The identity of one submission, all of it derived from the UID and the run number."""

    number: int
    submission_id: str
    """A UUID."""
    application_id: str
    """`spark-` and 32 hex digits."""
    token: str
    """16 hex digits for generated names."""
    fingerprint: str


class Platform(Struct, frozen=True, kw_only=True, eq=False):
    """What the operator's flags and `--spark-conf-dir` add to every manifest.

    It is compared by identity, so that it can be part of a cache's key.
    """

    master: str = "k8s://https://kubernetes.default.svc:443"
    conf_files: Mapping[str, str] = {}
    """The text of each file in `--spark-conf-dir`, by name."""
    pod_templates: Mapping[str, Json] = {}
    """Those of the files that hold a pod template, parsed."""
    conf_dir: str = ""
    ui_service: bool = True
    ingress_url_format: str = ""
    ingress_class_name: str = ""
    ingress_tls: tuple[Json, ...] = ()
    ingress_annotations: Mapping[str, str] = {}
    driver_pdb: bool = False
    batch_scheduler: bool = False
    default_batch_scheduler: str = ""
    kube_scheduler_names: tuple[str, ...] = ()


class Demand(Struct, frozen=True, kw_only=True, rename="camel", omit_defaults=True):
    """What a run asked of its executors. It is stored, so later edits do not change it."""

    executors: int = 0
    """How many must be up for the run to be ready: the instances, or the dynamic minimum."""
    most: int = 0
    """The largest number that the manifest names: the instances, or the dynamic maximum."""
    keep: bool = False
    """`spark.kubernetes.executor.deleteOnTermination` is false."""
    memory_limit: int = 0
    """Bytes to raise each executor's memory limit to, or 0."""
    driver_container: str = ""
    """The name of the driver's Spark container, if it is not the usual one."""
    executor_container: str = ""
    """The name of an executor's Spark container, if it is not the usual one."""


class Attachment(Struct, frozen=True, kw_only=True):
    """An object that is created with the driver pod."""

    kind: Kind
    body: Json
    first: bool = False
    """It must exist before the pod does."""
    owned_by_driver: bool = False
    """Its owner reference is added once the pod has a UID. Otherwise `body` names the owner."""
    optional: bool = False
    """A refusal is a warning, and the run goes on."""
    transient: bool = False
    """It is deleted when the run ends, while the finished driver stays."""


class WebUI(Struct, frozen=True, kw_only=True):
    """Where the Spark UI will be, if its objects are accepted."""

    service_name: str = ""
    port: int = 0
    ingress_name: str = ""
    ingress_address: str = ""


class Plan(Struct, frozen=True, kw_only=True):
    """Every object of one run."""

    driver: Json
    attachments: tuple[Attachment, ...]
    demand: Demand
    ui: WebUI = WebUI()
    warnings: tuple[str, ...] = ()
