"""A SparkConnect. The spec's types are the CRD and the decoder; the status may only gain fields."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated

from msgspec import Struct, field, json

from stoker.core.api.causes import ExecutorDeaths, RunCause
from stoker.core.api.defaults import Defaults, fields_of, written_fields
from stoker.core.api.sampled import Sampled
from stoker.core.api.schema import Count, Positive, Texts, doc, of
from stoker.core.api.spec import DynamicAllocation, Names
from stoker.core.api.spec_pods import Fields, Gpu
from stoker.core.api.status import CountedDeaths
from stoker.core.api.validation import decode_checked
from stoker.core.effects.observed import Refusal
from stoker.core.effects.steps import Step
from stoker.core.kube.conditions import Condition
from stoker.core.kube.custom_resources import Stored, Subject, decode_subject
from stoker.core.kube.decoding import Time
from stoker.core.kube.frozen import EMPTY, freeze
from stoker.core.kube.kinds import CONNECT, Json
from stoker.core.kube.merging import merged

_TEMPLATE = {"spec": {"serviceAccountName": "spark"}}
READY = "Ready"
NOT_READY = "NotReady"
FAILED = "Failed"

Work = tuple[Step, ...] | Refusal
"""Steps that depend on one another, or the reason why they cannot succeed."""


class Process(Fields, frozen=True, kw_only=True):
    """What the server and an executor have in common."""

    cores: Annotated[
        Positive | None, doc("Cores that Spark uses, and the default CPU request.", 2)
    ] = None
    core_request: Annotated[int | str | None, doc("The CPU request, if not `cores`.", "500m")] = (
        None
    )
    core_limit: Annotated[int | str | None, doc("The CPU limit.", "1500m")] = None
    memory: Annotated[str, doc("Its heap. The pod requests the overhead as well.", "4g")] = ""
    gpu: Annotated[
        Gpu | None,
        doc(
            "GPUs for the pod and for Spark's scheduler. `sparkConf` must name a discovery script.",
            {"name": "nvidia.com/gpu", "quantity": 1},
        ),
    ] = None
    template: Annotated[
        Json | None, of("PodTemplateSpec"), doc("The pod to start from.", _TEMPLATE)
    ] = None


class Server(Process, frozen=True, kw_only=True):
    """The server, which is the Spark driver."""

    service: Annotated[
        Json | None,
        of("Service"),
        doc("The Service to start from.", {"spec": {"type": "LoadBalancer"}}),
    ] = None


class Executors(Process, frozen=True, kw_only=True):
    """The executors, which the server creates."""

    instances: Annotated[Count | None, doc("How many to run. Spark's default is 2.", 4)] = None


class ConnectDeps(Fields, frozen=True, kw_only=True):
    """What the server fetches as it starts, for itself and its executors."""

    jars: Annotated[Names, doc("Jars for the class path.", ["s3a://lib/udf.jar"])] = ()
    packages: Annotated[
        Names, doc("Maven coordinates to resolve.", ["org.postgresql:postgresql:42.7.4"])
    ] = ()
    exclude_packages: Annotated[
        Names, doc("`group:artifact` pairs to leave out of `packages`.", ["org.slf4j:slf4j-api"])
    ] = ()
    repositories: Annotated[
        Names, doc("More Maven repositories for `packages`.", ["https://maven.example.com"])
    ] = ()


class ConnectSpec(Fields, frozen=True, kw_only=True):
    """A Spark Connect server and its executors."""

    spark_version: Annotated[str, doc("The value of the `spark-version` label.", "4.0.4")] = ""
    image: Annotated[
        str, doc("The image of every pod whose template names none.", "apache/spark:4.0.4")
    ] = ""
    spark_conf: Annotated[Texts, doc("Spark properties.", {"spark.sql.ansi.enabled": "true"})] = {}
    hadoop_conf: Annotated[
        Texts, doc("Hadoop properties; `spark.hadoop.` is optional.", {"fs.defaultFS": "s3a://x"})
    ] = {}
    deps: ConnectDeps = ConnectDeps()
    server: Server = Server()
    executor: Executors = Executors()
    dynamic_allocation: DynamicAllocation = DynamicAllocation()


class ServerInfo(Stored, frozen=True, kw_only=True):
    """Where to find the server."""

    pod_name: str = ""
    pod_ip: str = ""
    service_name: str = ""


class ConnectLedger(Stored, frozen=True, kw_only=True):
    """What Stoker must remember across its own restarts."""

    server_uid: str = field(default="", name="serverUID")
    """The latest server pod. It stays when the pod goes, to tell which executors were its own."""
    fingerprint: str = ""
    """The fingerprint of the spec that this server was started with."""
    failures: int = 0
    """How many servers in a row exited soon after they started."""
    replace_at: Time | None = None
    service_labels: tuple[str, ...] = ()
    """The keys that the spec last gave the Service, to remove those that it gives no more."""
    service_annotations: tuple[str, ...] = ()
    annotations: Mapping[str, str] = EMPTY
    """The last readable value of each annotation that overrides a flag."""
    defaults: Defaults | None = None
    """What the namespace's SparkPolicies gave the latest server."""
    cause: RunCause | None = None
    """Why the last server exited, until another is ready. It has facts, and none of its words."""
    log_unread: bool = False
    """The log of the server that exited could not be read, so it is tried again."""
    executor_deaths: ExecutorDeaths | None = None
    """This and the next two fields are about the executors of the latest server."""
    counted_deaths: CountedDeaths | None = None
    last_death: Time | None = None
    sampled: Sampled | None = None
    """What the collector knew of the server at the latest write, under an idle timeout."""
    ended_idle: int = 0
    """The idle seconds for which the latest server was ended."""

    def __post_init__(self) -> None:
        freeze(self, "service_labels", "service_annotations", "annotations")


class ConnectStatus(Stored, frozen=True, kw_only=True):
    """The observed state of a SparkConnect."""

    state: str = ""
    server: ServerInfo = field(default_factory=ServerInfo)
    executors: Mapping[str, int] = EMPTY
    conditions: tuple[Condition, ...] = ()
    start_time: Time | None = None
    last_update_time: Time | None = None
    observed_generation: int = 0
    ledger: ConnectLedger = field(default_factory=ConnectLedger, name="stoker")

    def __post_init__(self) -> None:
        freeze(self, "executors", "conditions")


class Connect(Subject, frozen=True, kw_only=True):
    kind = CONNECT
    status: ConnectStatus
    defaults: Defaults | None = None
    """What its live or next server has from SparkPolicies. If None, the ledger's count."""


decode_connect = partial(decode_subject, Connect, ConnectStatus)


def full_spec(connect: Connect) -> bytes:
    """The spec over its defaults."""
    defaults = connect.defaults or connect.status.ledger.defaults
    own = written_fields(connect.spec) if defaults and defaults.spec else None
    return (
        json.encode(merged(fields_of(defaults), own))
        if defaults and own is not None
        else connect.spec
    )


def spec_of(connect: Connect) -> ConnectSpec:
    """The spec, or an empty one if a field has the wrong type."""
    return decode_checked(full_spec(connect), ConnectSpec).value_or(ConnectSpec())


def server_name(connect: Connect) -> str:
    """The name of the server pod, and of its Service unless the spec gives another."""
    return f"{connect.meta.name}-server"


class ConnectPlan(Struct, frozen=True, kw_only=True):
    """Every object of a SparkConnect, each with its owner."""

    pod: Json
    config_map: Json
    service: Json
    service_source: Json
    """What the Service's fingerprint covers."""
    container: str
    """The name of the server's Spark container."""
    fingerprint: str
    """The server's fingerprint, which covers the spec without the Service."""
    warnings: tuple[str, ...]


def name_taken(kind: str, name: str) -> Refusal:
    """The refusal to report when someone else's object has a name that the SparkConnect needs."""
    message = f"{kind} {name} exists and does not belong to this SparkConnect"
    return Refusal(409, "AlreadyExists", message)
