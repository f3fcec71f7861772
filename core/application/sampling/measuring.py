"""What a run used, from its samples."""

from datetime import datetime

from stoker.core.api.measured import HEARTBEAT, Measured
from stoker.core.api.sampled import Activity, Sampled
from stoker.core.api.status import Status
from stoker.core.application.sampling.sums import mebibytes, share, total
from stoker.core.kube.times import seconds_between


def latest_sample(status: Status, in_memory: Sampled | None) -> Sampled | None:
    """Of the recorded driver. The collector's is newer than the stored one."""
    found = filter(None, (in_memory, status.ledger.sampled))
    return next((each for each in found if each.pod_uid == status.ledger.driver_uid), None)


def measured_by(status: Status, in_memory: Sampled | None, end: datetime) -> Measured | None:
    """Of the recorded run, up to `end`. None if its driver never answered."""
    sampled, start = latest_sample(status, in_memory), status.ledger.running_since
    if not (sampled and sampled.answered_at and sampled.progress and start):
        return None
    stages, deaths, seconds = sampled.stages, status.executor_deaths, seconds_between(start, end)
    reported = total((sampled.progress.completed_stages, sampled.progress.failed_stages))
    stages_seen = share(stages.count, reported) if reported else 1
    active = sampled.active_stages
    run_time = stages.run_time + active.run_time
    # A task's time is known only once it has ended, and sampling misses short tasks.
    task_time = min(max(run_time, sampled.busy_time), sampled.slot_time)
    sizing = status.ledger.sizing
    lag = sizing.heartbeat_seconds if sizing else HEARTBEAT
    covered = min(seconds_between(start, sampled.answered_at) - lag, seconds)
    ongoing = {sampled.activity: sampled.lasted}
    return Measured(
        seen=share(covered * stages_seen, seconds),
        driver=sampled.driver,
        executor=sampled.executor,
        busy=share(task_time, sampled.slot_time),
        # Each heartbeat reports the GC of the running tasks, whose time `run_time` still lacks.
        gc=share(stages.gc_time + active.gc_time, max(run_time, task_time)),
        driver_gc=sampled.driver_gc,
        spill=mebibytes(stages.spilled_bytes + active.spilled_bytes),
        task_seconds=task_time // 1000,
        seconds=max(int(seconds), 0),
        most_tasks=max(stages.most_tasks, sampled.progress.active_tasks),
        tasks_per_executor=sampled.tasks_per_executor,
        longest_task=max(sampled.longest_task, ongoing.get(Activity.TASKS, 0)),
        longest_idle=max(sampled.longest_idle, ongoing.get(Activity.IDLE, 0)),
        executors_out_of_memory=deaths.container_oom + deaths.heap_oom if deaths else 0,
        sizing=sizing,
    )
