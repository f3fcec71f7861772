"""What Spark's REST API said of a run: its progress, and what it used. These are a stored format.

They hold numbers only, and never a job's text. Memory is in MiB, and a share is from 0 to 1.
"""

from msgspec import field

from stoker.core.api.run_size import RunSize
from stoker.core.kube.custom_resources import Stored
from stoker.core.kube.decoding import Time
from stoker.core.kube.frozen import freeze

MEMORY_FRACTION = 0.6
HEARTBEAT = 10
"""These two are Spark's defaults."""


class Progress(Stored, frozen=True, kw_only=True):
    """Counts over all Spark jobs that the run has started so far. More jobs may follow."""

    completed_tasks: int
    active_tasks: int
    failed_tasks: int
    total_tasks: int
    completed_stages: int = 0
    active_stages: int = 0
    failed_stages: int = 0
    completed_jobs: int = 0
    active_jobs: int = 0
    failed_jobs: int = 0
    last_task_time: Time | None = None
    """The first sample that showed the latest finished task."""
    usual_seconds: int = 0
    """The median duration of the job's latest successful runs; 0 if it has none."""


class Peaks(Stored, frozen=True, kw_only=True):
    """The most memory that the driver, or any one executor, was seen to use."""

    heap: int = field(default=0, name="heapMiB")
    """It includes garbage that the JVM had yet to collect."""
    outside_heap: int = field(default=0, name="outsideHeapMiB")
    process_metrics: bool = False
    """`outside_heap` covers every process. If not, it is only what the JVM itself counts."""
    unified: int = field(default=0, name="unifiedMiB")
    """Spark's execution and storage memory on the heap."""
    storage: int = field(default=0, name="storageMiB")
    direct: int = field(default=0, name="directMiB")
    """Direct buffers. They are outside the heap, but by default the heap's size is their limit."""


class Sizing(Stored, frozen=True, kw_only=True):
    """The size that a run had, and what its manifest says about a smaller one."""

    size: RunSize
    least: RunSize
    """The manifest's other settings need at least this."""
    memory_fraction: float = MEMORY_FRACTION
    """`spark.memory.fraction`."""
    heartbeat_seconds: int = HEARTBEAT
    """The peaks that the driver reports may be this old."""


class Measured(Stored, frozen=True, kw_only=True):
    """What a run used, as far as the samples of its driver's REST API saw."""

    seen: float
    """The share of the run that the samples cover."""
    driver: Peaks | None = None
    executor: Peaks | None = None
    busy: float = 0
    """The share of the executors' core time in which a task ran."""
    gc: float = 0
    """The share of the tasks' time that went to garbage collection."""
    driver_gc: float = field(default=0, name="driverGC")
    spill: int = field(default=0, name="spillMiB")
    task_seconds: int = 0
    seconds: int = 0
    """How long the driver ran."""
    most_tasks: int = 0
    """The most tasks that could have run at once."""
    tasks_per_executor: int = 0
    longest_task: int = field(default=0, name="longestTaskSeconds")
    longest_idle: int = field(default=0, name="longestIdleSeconds")
    executors_out_of_memory: int = 0
    sizing: Sizing | None = None


class JobHistory(Stored, frozen=True, kw_only=True):
    """What the namespace's record keeps of a recurring job, once it has succeeded."""

    last: Time
    """When its latest run ended."""
    seconds: tuple[int, ...] = ()
    """The durations of its latest successful runs."""
    longest_task: int = 0
    longest_idle: int = 0
    asked: RunSize | None = None
    """The size in its manifest. The fields below start again when that changes."""
    successes: int = 0
    """How many successful runs were measured well enough to advise on."""
    highest: Measured | None = None
    """The highest figures of those runs, with the size of the latest."""
    floor: RunSize | None = None
    """A smaller size ran out of memory, spilled or spent long in garbage collection."""

    def __post_init__(self) -> None:
        freeze(self, "seconds")
