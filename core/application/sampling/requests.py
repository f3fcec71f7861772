"""The calls that make up one sample, and when the next sample is due. The caller only fetches:

reading = Reading()
while get := next_get(reading, sampled, now):
    reading = received(reading, get, fetch(get))
sampled = sampled_after(sampled, pod_uid, reading, now)
"""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from stoker.core.api.sampled import EndedJobs, EndedStages, NoAnswer, Sampled
from stoker.core.application.sampling import rest_api
from stoker.core.application.sampling.rest_api import Executor, Job, SparkApp, Stage
from stoker.core.application.sampling.sums import ended_jobs, reported_stages
from stoker.core.kube.times import seconds_between

CONNECT_TIMEOUT = 3
TIMEOUT = 10
"""Seconds for one call, with its whole reply."""
LARGEST_REPLY = 24 << 20
"""Spark keeps 1,000 stages, which take 3 to 10 MB."""
MOST_IN_FLIGHT = 64 << 20
"""The bytes of all replies that are being read. Past that, the largest one is given up."""
BACK_OFF = 120
"""Seconds until a call that was too slow or too large is made again."""
COSTLY = (NoAnswer.TIMED_OUT, NoAnswer.TOO_LARGE)

_LARGEST_APPLICATION_LIST = 64 << 10
_SHORTEST, _USUAL, _LONGEST = 4, 30, 60
_SAMPLES_PER_SECOND = 50
_ROOT = "/api/v1/applications"


class Endpoint(StrEnum):
    APPLICATIONS = ""
    EXECUTORS = "allexecutors"
    JOBS = "jobs"
    STAGES = "stages"
    ACTIVE_STAGES = "stages?status=active"


class Get(Struct, frozen=True):
    endpoint: Endpoint
    path: str
    most_bytes: int = LARGEST_REPLY


class Reading(Struct, frozen=True, kw_only=True):
    """The replies of one sample so far."""

    application: SparkApp | None = None
    executors: tuple[Executor, ...] | None = None
    jobs: tuple[Job, ...] | None = None
    stages: tuple[Stage, ...] | None = None
    has_all_stages: bool = False
    """If not, `stages` has only the active ones."""
    failure: NoAnswer | None = None
    stages_failure: NoAnswer | None = None
    """Why the list of all stages is missing. The active ones are asked for next."""
    active_failure: NoAnswer | None = None
    """A sample stands without any stages too."""


def next_get(reading: Reading, earlier: Sampled | None, now: datetime) -> Get | None:
    """None once the sample is complete, or has failed."""
    if reading.failure or reading.active_failure or reading.stages is not None:
        return None
    if reading.application is None:
        return Get(Endpoint.APPLICATIONS, _ROOT, _LARGEST_APPLICATION_LIST)
    endpoint = _endpoint(reading, earlier, now)
    return Get(endpoint, f"{_ROOT}/{reading.application.id}/{endpoint}") if endpoint else None


def _endpoint(reading: Reading, earlier: Sampled | None, now: datetime) -> Endpoint | None:
    """The list of all stages costs the driver most, so it is read only when a stage has ended."""
    if reading.executors is None:
        return Endpoint.EXECUTORS
    if reading.jobs is None:
        return Endpoint.JOBS
    jobs, stages = (earlier.jobs, earlier.stages) if earlier else (EndedJobs(), EndedStages())
    must_wait = earlier and earlier.stages_not_before and now < earlier.stages_not_before
    reported = reported_stages(ended_jobs(jobs, reading.jobs), reading.jobs)
    if reported != stages.reported and not (must_wait or reading.stages_failure):
        return Endpoint.STAGES
    return Endpoint.ACTIVE_STAGES if any(job.num_active_stages for job in reading.jobs) else None


def received(reading: Reading, get: Get, reply: bytes | NoAnswer) -> Reading:
    if isinstance(reply, bytes) and (read := _with_reply(reading, get.endpoint, reply)):
        return read
    why = reply if isinstance(reply, NoAnswer) else NoAnswer.UNREADABLE
    if get.endpoint is Endpoint.STAGES:
        return replace(reading, stages_failure=why)
    if get.endpoint is Endpoint.ACTIVE_STAGES:
        return replace(reading, active_failure=why)
    return replace(reading, failure=why)


def _with_reply(reading: Reading, endpoint: Endpoint, body: bytes) -> Reading | None:
    if endpoint is Endpoint.APPLICATIONS:
        application = rest_api.application_in(body)
        return replace(reading, application=application) if application else None
    if endpoint is Endpoint.EXECUTORS:
        executors = rest_api.list_of(Executor, body)
        return None if executors is None else replace(reading, executors=executors)
    if endpoint is Endpoint.JOBS:
        jobs = rest_api.list_of(Job, body)
        return None if jobs is None else replace(reading, jobs=jobs)
    stages, is_all = rest_api.list_of(Stage, body), endpoint is Endpoint.STAGES
    return None if stages is None else replace(reading, stages=stages, has_all_stages=is_all)


def seconds_to_next(
    sampled: Sampled | None, started: datetime, drivers: int, now: datetime, jitter: float
) -> float:
    """A young run is sampled often, so that a short one is seen at all.

    `jitter`, from 0 to 1, keeps drivers apart. Most of all it spreads a new leader's first samples.
    """
    if sampled and sampled.failure in COSTLY:
        return _back_off(sampled) * (1 + jitter / 10)
    by_age = min(max(seconds_between(started, now) / 6, _SHORTEST), _USUAL)
    interval = max(by_age, min(drivers / _SAMPLES_PER_SECOND, _LONGEST))
    return interval * (1 + jitter / 10) if sampled else interval * jitter


def _back_off(sampled: Sampled) -> float:
    """A busy driver is slow to give its very first answer, so that gets a few early tries."""
    failing = seconds_between(sampled.failing_since or sampled.at, sampled.at)
    is_first_answer = sampled.failure is NoAnswer.TIMED_OUT and sampled.answered_at is None
    return _USUAL if is_first_answer and failing < BACK_OFF else BACK_OFF
