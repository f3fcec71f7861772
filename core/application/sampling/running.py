"""What the collector's samples change in a running application's status."""

from msgspec.structs import replace

from stoker.core.api.application import Application, as_started, has_fingerprint, manifest_of
from stoker.core.api.causes import CauseClass, RunCause
from stoker.core.api.measured import JobHistory
from stoker.core.api.record import Recording
from stoker.core.api.sampled import Sampled
from stoker.core.api.status import STALLED, Outcome
from stoker.core.application.failures.outcome import RunEnd
from stoker.core.application.job_name import job_name
from stoker.core.application.sampling import stalls, storing
from stoker.core.application.sizing.history import usual_seconds
from stoker.core.application.sizing.sizes import sizing_of
from stoker.core.application.status.builder import StatusBuilder
from stoker.core.kube.conditions import Finding
from stoker.core.kube.times import format_duration, stamp


def with_samples(builder: StatusBuilder) -> tuple[StatusBuilder, RunEnd | None]:
    """The status with its progress and its `Stalled` condition, and the end of a stalled run."""
    status, sampled = builder.app.status, builder.observed.sampled
    if not builder.policy.collector:
        cleared = replace(status, progress=None)
        return builder.with_status(cleared).with_condition(STALLED, None), None
    if sampled is None or sampled.pod_uid != status.ledger.driver_uid:
        return builder, None
    history = history_of(builder.app, builder.observed.recording)
    timeout = builder.policy.stall_timeout
    pods = status.executors.running + status.executors.pending
    stalled = stalls.stall_of(sampled, pods, history, timeout)
    if stalled and stalls.stops_run(stalled, sampled, timeout, builder.now):
        reason = f"the run stalled for {format_duration(timeout)}: {stalled.message}"
        cause = RunCause(class_=CauseClass.STALLED, reason=stalled.reason.value)
        last = builder.with_status(replace(status, progress=sampled.progress))
        return last, RunEnd(Outcome.FAILED, reason, cause=cause)
    # One lost sample does not end a stall.
    if stalls.is_current(sampled) or storing.is_out_of_reach(sampled):
        finding = Finding(True, stalled.reason.value, stalled.message) if stalled else None
        builder = builder.with_condition(STALLED, finding)
    if storing.needs_write(status.ledger.sampled, sampled, bool(timeout)):
        builder = _with_sampled(builder, sampled)
    return _with_progress(builder, sampled, history), None


def history_of(app: Application, recording: Recording | None) -> JobHistory | None:
    """With no record, the application's own runs may still say that the job does finish."""
    runs = app.status.runs
    if recording and recording.history and (found := recording.history.get(job_name(app))):
        return found
    return next((JobHistory(last=r.end) for r in runs if r.outcome is Outcome.SUCCEEDED), None)


def _with_sampled(builder: StatusBuilder, sampled: Sampled) -> StatusBuilder:
    """The run's size is stored with its first answer, since an edit may replace the spec."""
    app, ledger = builder.app, replace(builder.app.status.ledger, sampled=sampled)
    if sampled.answered_at and not ledger.sizing and has_fingerprint(app, ledger.fingerprint):
        manifest, rules = manifest_of(as_started(app)), builder.observed.rules
        ledger = replace(ledger, sizing=sizing_of(manifest, builder.policy.platform, rules))
    return builder.with_status(replace(app.status, ledger=ledger))


def _with_progress(
    builder: StatusBuilder, sampled: Sampled, history: JobHistory | None
) -> StatusBuilder:
    """Progress that comes too soon is written with a later sample, and needs no pass of its own."""
    progress = sampled.progress and replace(sampled.progress, usual_seconds=usual_seconds(history))
    if progress in (None, builder.app.status.progress):
        return builder
    if storing.seconds_until_progress(builder.app.status.ledger.progress_at, builder.now):
        return builder
    builder = _with_sampled(builder, sampled)
    ledger = replace(builder.app.status.ledger, progress_at=stamp(builder.now))
    status = replace(builder.app.status, progress=progress, ledger=ledger)
    return builder.with_status(status)
