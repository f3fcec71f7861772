"""What the collector knows of a running driver. `Sampled` is a stored format, with numbers only."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct, field

from stoker.core.api.measured import Peaks, Progress
from stoker.core.kube.custom_resources import Stored
from stoker.core.kube.decoding import Time


class NoAnswer(StrEnum):
    """Why a sample failed."""

    REFUSED = "ConnectionRefused"
    UNREACHABLE = "Unreachable"
    TIMED_OUT = "TimedOut"
    TOO_LARGE = "TooLarge"
    NOT_OK = "NotOK"
    """Any status but 200, such as a redirect to HTTPS or a demand to sign in."""
    UNREADABLE = "Unreadable"


class Activity(StrEnum):
    """What Spark was doing at the latest sample."""

    IDLE = "Idle"
    """No Spark job runs."""
    NO_EXECUTORS = "NoExecutors"
    """A Spark job runs, and no executor is registered."""
    TASKS = "Tasks"
    RECEIVING = "Receiving"
    """Only a stream's receivers or continuous tasks run, which never finish."""
    REFUSING = "Refusing"
    """The driver has answered before, and now refuses connections."""


class EndedJobs(Stored, frozen=True, kw_only=True):
    """Sums over the Spark jobs that have ended, since Spark itself keeps only the latest 1,000."""

    until: int = 0
    """The latest `completionTime` that is counted, in milliseconds by the driver's clock."""
    completed: int = 0
    failed: int = 0
    completed_stages: int = 0
    failed_stages: int = 0
    completed_tasks: int = 0
    failed_tasks: int = 0


class EndedStages(Stored, frozen=True, kw_only=True):
    """Sums over the stages that have ended. Times are in milliseconds."""

    until: int = 0
    count: int = 0
    reported: int = 0
    """How many stages the jobs said had ended, when the stages were last read."""
    run_time: int = 0
    gc_time: int = 0
    spilled_bytes: int = 0
    most_tasks: int = 0


class ActiveStages(Stored, frozen=True, kw_only=True):
    """Sums over the stages that run. A run's last stage is seldom seen to end."""

    run_time: int = 0
    gc_time: int = 0
    spilled_bytes: int = 0


class Sampled(Stored, frozen=True, kw_only=True):
    """All samples of one driver pod so far."""

    pod_uid: str = field(name="podUID")
    at: Time
    """The latest attempt."""
    answered_at: Time | None = None
    failure: NoAnswer | None = None
    """Why the latest attempt failed."""
    failing_since: Time | None = None
    activity: Activity | None = None
    since: Time | None = None
    """When the activity last changed, or the job last made progress."""
    lasted: int = 0
    """The seconds since then in which the driver was seen in that activity."""
    progress: Progress | None = None
    records: int = 0
    """The records that the running stages have read and written."""
    stages_under_way: bool = False
    """Each running stage has finished a task, so it is known how long its tasks take."""
    is_stream: bool = False
    longest_task: int = 0
    longest_idle: int = 0
    executors: int = 0
    tasks_per_executor: int = 0
    driver: Peaks | None = None
    executor: Peaks | None = None
    driver_gc: float = field(default=0, name="driverGC")
    clock: int = 0
    """The driver's own time at the latest answer, in milliseconds."""
    slot_time: int = 0
    """Each executor's `maxTasks`, times the milliseconds for which it was registered."""
    busy_time: int = 0
    """The active tasks at each sample, times the milliseconds since the one before."""
    jobs: EndedJobs = EndedJobs()
    stages: EndedStages = EndedStages()
    active_stages: ActiveStages = ActiveStages()
    stages_not_before: Time | None = None
    """The list of all stages was too large or too slow, and is not asked for until then."""


class Target(Struct, frozen=True, kw_only=True):
    """The driver pod that the collector samples for a subject."""

    pod_uid: str
    ip: str
    """Empty once Spark has exited. The samples are then kept until the run's end is recorded."""
    port: int
    started: datetime
    stored: Sampled | None = None
    """What the status has, from which a new leader goes on."""
