"""Drivers that answer as Spark does, and samples of them. Times are seconds after T0."""

from msgspec import json

from stoker.core.api.measured import Progress
from stoker.core.api.sampled import NoAnswer, Sampled
from stoker.core.application.sampling.requests import Reading, next_get, received
from stoker.core.application.sampling.samples import sampled_after
from tests.support.builders import at

UID = "job-driver-uid"
MIB = 1 << 20
ROOT = "/api/v1/applications"
BATCH = "\nid = 1\nrunId = 12345678-1234-1234-1234-123456789abc\nbatch = "


def epoch(seconds):
    return round(at(seconds).timestamp() * 1000)


def gmt(seconds):
    return None if seconds is None else f"{at(seconds):%Y-%m-%dT%H:%M:%S.%f}"[:23] + "GMT"


def spark_job(done=0, tasks=10, end=None, **more):
    """It runs two tasks of one stage, unless it has an end."""
    live = end is None
    counts = {"numTasks": tasks, "numCompletedIndices": done, "numActiveTasks": 2 * live}
    counts |= {"numActiveStages": int(live), "numCompletedStages": int(not live)}
    return (
        {"status": "RUNNING" if live else "SUCCEEDED", "completionTime": gmt(end)} | counts | more
    )


def stage(done=0, tasks=10, start=0, end=None, **more):
    times = {"submissionTime": gmt(start), "completionTime": gmt(end)}
    status = "ACTIVE" if end is None else "COMPLETE"
    return {"status": status, "numTasks": tasks, "numCompleteTasks": done} | times | more


def spark_executor(id="1", slots=2, added=0, removed=None, heap=0, memory=None, **more):
    peaks = {"JVMHeapMemory": heap * MIB} | {k: n * MIB for k, n in (memory or {}).items()}
    times = {"addTime": gmt(added), "removeTime": gmt(removed), "isActive": removed is None}
    return {"id": id, "maxTasks": slots, "peakMemoryMetrics": peaks} | times | more


DRIVER = spark_executor("driver", slots=0, heap=100)
EXECUTORS = (DRIVER, spark_executor(heap=200))


def answers(now, jobs=(), stages=(), executors=EXECUTORS):
    """The reply at each path. Bytes and failures stay as they are."""
    attempt = {"startTimeEpoch": epoch(0), "duration": round(now * 1000)}
    is_list = isinstance(stages, list | tuple)
    active = [each for each in stages if each["status"] == "ACTIVE"] if is_list else stages
    found = {"allexecutors": executors, "jobs": jobs, "stages": stages}
    found |= {"stages?status=active": active}
    paths = {ROOT: [{"id": "spark-1", "attempts": [attempt]}]}
    paths |= {f"{ROOT}/spark-1/{name}": reply for name, reply in found.items()}
    return {p: r if isinstance(r, bytes | NoAnswer) else json.encode(r) for p, r in paths.items()}


def read(replies, earlier=None, now=0):
    """The reading, and the calls that made it."""
    reading, calls = Reading(), []
    while get := next_get(reading, earlier, at(now)):
        assert get not in calls
        calls.append(get)
        reading = received(reading, get, replies[get.path])
    return reading, calls


def sample_of(replies, earlier, now, uid=UID):
    return sampled_after(earlier, uid, read(replies, earlier, now)[0], at(now))


def sample(earlier, now, *jobs, uid=UID, **others):
    return sample_of(answers(now, jobs, **others), earlier, now, uid)


def unanswered(earlier, now, why=NoAnswer.UNREACHABLE, uid=UID):
    return sample_of({ROOT: why}, earlier, now, uid)


def progress(completed=0, **more):
    zeros = {"active_tasks": 0, "failed_tasks": 0, "total_tasks": 10}
    return Progress(completed_tasks=completed, **zeros | more)


def known(now=0, **fields):
    return Sampled(**{"pod_uid": UID, "at": at(now)} | fields)
