"""A SparkApplication's status: Kubeflow's fields, and what Stoker must remember besides.

These types are a stored format. A field may be added with a default; none may change meaning.
"""

from collections.abc import Mapping
from enum import StrEnum

from msgspec import Struct, field

from stoker.core.api.causes import ExecutorDeaths, RunCause
from stoker.core.api.defaults import Defaults
from stoker.core.api.link_formats import LinkFormats
from stoker.core.api.measured import Measured, Progress, Sizing
from stoker.core.api.python_packages import PythonPackages
from stoker.core.api.run_size import Resized
from stoker.core.api.sampled import Sampled
from stoker.core.api.usage import ExecutorSample, GrownMemory, RunningUsage, Usage
from stoker.core.kube import labels
from stoker.core.kube.conditions import Condition
from stoker.core.kube.custom_resources import Stored
from stoker.core.kube.decoding import Time
from stoker.core.kube.frozen import EMPTY, FROZEN, freeze
from stoker.core.kube.pods import Phase


class State(StrEnum):
    """Kubeflow's application states."""

    NEW = ""
    SUBMITTED = "SUBMITTED"
    RUNNING = "RUNNING"
    UNKNOWN = "UNKNOWN"
    SUCCEEDING = "SUCCEEDING"
    COMPLETED = "COMPLETED"
    FAILING = "FAILING"
    FAILED = "FAILED"
    SUBMISSION_FAILED = "SUBMISSION_FAILED"
    PENDING_RERUN = "PENDING_RERUN"
    INVALIDATING = "INVALIDATING"
    SUSPENDING = "SUSPENDING"
    SUSPENDED = "SUSPENDED"
    RESUMING = "RESUMING"


FORMAT = 1
PODS_READY = "PodsReady"
"""The condition that says whether the driver and its executors run."""
WAITING = "Waiting"
"""The condition that says what an application waits for."""
STALLED = "Stalled"
"""The condition that exists while a running job makes no progress."""
RIGHT_SIZED = "RightSized"
"""The condition that says which size the run has under `stoker.dev/right-size`, and why."""
ACTIVE = (State.SUBMITTED, State.RUNNING, State.UNKNOWN)
FINISHED = (State.COMPLETED, State.FAILED)


class Outcome(StrEnum):
    """How a run ended."""

    SUCCEEDED = "Succeeded"
    FAILED = "Failed"
    DISRUPTED = "Disrupted"
    NOT_READY = "NotReady"
    REFUSED = "Refused"
    INVALID = "Invalid"
    SUSPENDED = "Suspended"
    RESTARTED = "Restarted"


class ApplicationState(Struct, frozen=True, rename="camel", omit_defaults=True):
    """The state, and why the last run failed."""

    state: State = State.NEW
    error_message: str = ""


class DriverInfo(Stored, frozen=True, kw_only=True):
    """Where to find the driver and its web UI."""

    pod_name: str = ""
    ui_service_name: str = field(default="", name="webUIServiceName")
    ui_address: str = field(default="", name="webUIAddress")
    ui_port: int = field(default=0, name="webUIPort")
    ui_ingress_name: str = field(default="", name="webUIIngressName")
    ui_ingress_address: str = field(default="", name="webUIIngressAddress")


class ExecutorCounts(Struct, frozen=True):
    """Exact numbers of executor pods, whatever the cap on `executorState`."""

    pending: int = 0
    running: int = 0


class PastRun(Stored, frozen=True, kw_only=True):
    """One run that has ended."""

    number: int
    start: Time
    end: Time
    outcome: Outcome
    reason: str = ""
    cause: RunCause | None = None
    executor_deaths: ExecutorDeaths | None = None
    usage: Usage | None = None
    spark_application_id: str = ""
    driver_pod_name: str = ""
    noticed: Time | None = None
    """When Stoker noticed the end, if that is not close to `end`."""
    measured: Measured | None = None
    resized: Resized | None = None
    python_packages: PythonPackages | None = None


class CreatedObject(Stored, frozen=True, kw_only=True):
    """An object that Stoker created for the run, of a kind that the operator does not watch."""

    api_version: str
    kind: str
    plural: str
    name: str
    uid: str
    transient: bool = False


class RetriesUsed(Stored, frozen=True, kw_only=True):
    """How much of each retry budget is used."""

    failures: int = 0
    refusals: int = 0
    requeues: int = 0
    disruptions: int = 0


class RequestedExecutors(Struct, frozen=True, kw_only=True, rename="camel", omit_defaults=True):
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
    dynamic: bool = False
    """Dynamic allocation is on."""
    local: bool = False
    """The master is local, so the driver runs the tasks itself."""


class UiSettings(Stored, frozen=True, kw_only=True):
    """How the driver was told to serve its web UI."""

    enabled: bool = True
    port: int = 4040
    base: str = ""
    """`spark.ui.proxyBase`."""


class CountedDeaths(Stored, frozen=True, kw_only=True):
    """The executors already counted: every ID up to `through` that is not in `living`."""

    through: int = -1
    living: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if type(self.living) not in FROZEN:
            freeze(self, "living")


class PodCheck(Stored, frozen=True, kw_only=True):
    """What the last look at a pod that is not starting found, and when the next is due."""

    next: Time
    pod_uid: str = field(default="", name="podUID")
    """Empty for executors that do not exist."""
    reason: str = ""
    message: str = ""


class Ledger(Stored, frozen=True, kw_only=True):
    """What Stoker must remember across its own restarts.

    An earlier release's CRD keeps new fields at this level, but drops those of the types below it.
    """

    format: int
    """The version of this structure."""
    run: int = 0
    """The number of the latest submission. It never falls."""
    fingerprint: str = ""
    rerun_token: str = ""
    """The value of the `stoker.dev/rerun` annotation that has been acted on."""
    flags: Mapping[str, float] = EMPTY
    """The policy's settings that were not the default, so that a client can decide alike."""
    restart_policy: Mapping[str, int | str] | None = None
    """`spec.restartPolicy` as the run was submitted. It holds until an edit has been applied."""
    annotations: Mapping[str, str] = EMPTY
    """The last readable value of each annotation that overrides a flag."""
    defaults: Defaults | None = None
    """What the namespace's SparkPolicies gave the latest run."""
    retries_used: RetriesUsed = field(default=RetriesUsed(), name="spent")
    requested: RequestedExecutors = field(default=RequestedExecutors(), name="demand")
    created: tuple[CreatedObject, ...] = field(default=(), name="made")
    driver_uid: str = field(default="", name="driverUID")
    running_since: Time | None = None
    was_ready: bool = False
    disruption: str = ""
    """Why the cluster is taking the driver away, kept in case the pod goes unobserved."""
    asked_to_stop: Time | None = None
    """When someone else asked to delete the driver, if it was then seen to be still running."""
    first_tried: Time | None = None
    """When the driver's creation first failed, if a deadline counts from then."""
    queued_at: Time | None = None
    """When the next run began to wait in the namespace's queue."""
    incomplete: bool = False
    """Some of the objects around the driver are still to be created."""
    salt: str = ""
    """Part of what the runs' IDs are derived from. A takeover sets it, as `run` may then fall."""
    adopted_by: str = ""
    """The application's UID, once it owns this run's objects after a restore from a backup."""
    counted_deaths: CountedDeaths | None = field(default=None, name="tally")
    pod_check: PodCheck | None = field(default=None, name="inquiry")
    last_death: Time | None = None
    """When an executor of this run last died, if its node said."""
    secret_conf: bool = False
    """The run's conf has values from Secrets, so nothing that it prints may be quoted."""
    exits_on_oom: bool = field(default=False, name="exitsOnOOM")
    """The run's Java options have -XX:+ExitOnOutOfMemoryError."""
    limits_failures: bool = False
    """Stoker limits the run's failed executors in Spark's place, since a quota may refuse some."""
    running_usage: RunningUsage | None = field(default=None, name="meter")
    grown: GrownMemory | None = None
    executor_timeline: tuple[ExecutorSample, ...] = ()
    stopped_at: Time | None = None
    """When Stoker began to tear the run down. Exit codes after that time are ignored."""
    links: LinkFormats | None = None
    """The operator's URL formats when a run last began or ended, so that clients can link."""
    ui: UiSettings | None = None
    """The live run's web UI settings. None if they are Spark's defaults."""
    sampled: Sampled | None = None
    """What the collector knew of the live run at the latest write."""
    progress_at: Time | None = None
    """When `progress` was last written."""
    sizing: Sizing | None = None
    """The live run's size, once its driver has answered."""
    resized: Resized | None = None
    """The live run's size under `stoker.dev/right-size`."""
    python_packages: PythonPackages | None = None
    """What the live run has installed."""

    def __post_init__(self) -> None:
        if not (
            type(self.flags) in FROZEN
            and type(self.restart_policy) in FROZEN
            and type(self.annotations) in FROZEN
            and type(self.created) in FROZEN
            and type(self.executor_timeline) in FROZEN
        ):
            freeze(self, "flags", "restart_policy", "annotations", "created", "executor_timeline")


class Status(Stored, frozen=True, kw_only=True):
    """The observed state of a SparkApplication."""

    # Fields with a factory are written even when empty, which clients rely on.
    application_state: ApplicationState = field(default_factory=ApplicationState)
    driver_info: DriverInfo = field(default_factory=DriverInfo)
    spark_application_id: str = ""
    submission_id: str = field(default="", name="submissionID")
    last_submission_attempt_time: Time | None = None
    termination_time: Time | None = None
    execution_attempts: int = 0
    submission_attempts: int = 0
    executor_state: Mapping[str, Phase] = EMPTY
    executors: ExecutorCounts = field(default_factory=ExecutorCounts)
    executor_deaths: ExecutorDeaths | None = None
    progress: Progress | None = None
    conditions: tuple[Condition, ...] = ()
    observed_generation: int = 0
    runs: tuple[PastRun, ...] = ()
    ledger: Ledger = field(default=Ledger(format=0), name="stoker")
    """Format 0 stands for a status that Stoker has not written."""

    def __post_init__(self) -> None:
        if not (
            type(self.executor_state) in FROZEN
            and type(self.conditions) in FROZEN
            and type(self.runs) in FROZEN
        ):
            freeze(self, "executor_state", "conditions", "runs")


def driver_container(status: Status) -> str:
    return status.ledger.requested.driver_container or labels.DRIVER_CONTAINER


def executor_container(status: Status) -> str:
    return status.ledger.requested.executor_container or labels.EXECUTOR_CONTAINER
