"""Runs that the collector has sampled, with the statuses that the core writes for them."""

from msgspec.structs import replace

from stoker.core.api.measured import Measured, Peaks, Progress, Sizing
from stoker.core.api.record import Counted, JobHistory, Recording
from stoker.core.api.run_size import RunSize
from stoker.core.api.sampled import Activity, EndedStages, NoAnswer, Sampled
from tests.core.connect.servers import Connect
from tests.support.builders import at, executor
from tests.support.conversation import Job

PROGRESS = Progress(
    completed_tasks=1200,
    active_tasks=4,
    failed_tasks=1,
    total_tasks=4000,
    completed_stages=3,
    active_stages=1,
    completed_jobs=2,
    active_jobs=1,
    last_task_time=at(590),
)
DRIVER = Peaks(heap=700, outside_heap=200)
EXECUTOR = Peaks(heap=1600, outside_heap=300, unified=400)
SPEC = {"driver": {"memory": "4g"}, "executor": {"memory": "8g", "cores": 4, "instances": 1}}
LARGE = RunSize(
    driver_heap=4096, driver_overhead=512, executor_heap=8192, executor_overhead=1024, executors=1
)
FITTING = replace(LARGE, driver_heap=896, executor_heap=2048)
"""The peaks above with the margin."""
_STALLS = {
    "NoExecutors": {"activity": Activity.NO_EXECUTORS},
    "NoTaskFinished": {"activity": Activity.TASKS},
    "IdleExecutors": {"activity": Activity.IDLE},
    "SparkStopped": {"activity": Activity.REFUSING, "failure": NoAnswer.REFUSED},
}


def measured(size=LARGE, **changes):
    """Of a run of 30 minutes, in which a quarter of four cores was busy."""
    least = RunSize(
        driver_heap=512, driver_overhead=384, executor_heap=512, executor_overhead=384, executors=1
    )
    whole = Measured(
        seen=0.97,
        driver=DRIVER,
        executor=EXECUTOR,
        busy=0.25,
        gc=0.02,
        task_seconds=1800,
        seconds=1800,
        most_tasks=200,
        tasks_per_executor=4,
        sizing=Sizing(size=size, least=least),
    )
    return replace(whole, **changes)


def sample(job, now=600, **changes):
    """The collector has this answer, and the operator sees it."""
    answer = Sampled(
        pod_uid=job.ledger["driverUID"],
        at=at(now),
        answered_at=at(now),
        activity=Activity.TASKS,
        since=at(590),
        progress=PROGRESS,
        executors=1,
        tasks_per_executor=4,
        driver=DRIVER,
        executor=EXECUTOR,
        slot_time=2_400_000,
        stages=EndedStages(count=3, run_time=600_000, gc_time=12_000, most_tasks=200),
    )
    job.sampled = replace(answer, **changes)
    job.talk(now)
    return job


def running(metadata=None, **spec):
    """A job that usually takes 25 minutes."""
    job = Job(metadata, **SPEC | spec)
    history = JobHistory(last=at(0), seconds=(1400, 1500, 1900))
    job.recording = Recording(Counted(), at(0), {"job": history})
    job.running().put(executor(1)).talk(2)
    return job


def stalled(reason, job=None):
    job = job or running()
    if reason in ("NoExecutors", "SparkStopped"):
        job.remove("exec-1").talk(3)
    return sample(job, 8000, lasted=7400, **_STALLS[reason])


def succeeded(job, now=610):
    job.drive("Succeeded", started=1, finished=now).talk(now)
    return job


def idle_server():
    """Its idle timeout has ended it."""
    server = Connect().edit({"annotations": {"stoker.dev/idle-timeout": "10m"}}).ready()
    uid = server.subject.status.ledger.server_uid
    server.sampled = Sampled(
        pod_uid=uid, at=at(700), answered_at=at(700), activity=Activity.IDLE, lasted=600
    )
    return server.after(700)
