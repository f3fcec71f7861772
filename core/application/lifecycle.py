"""Every change of a SparkApplication's state, and which rule wins when several apply.

`decide` is level-triggered: it sees the application, its objects and the time, and remembers
nothing. It leaves alone an application whose `spec.managedBy` names another controller. For any
other, it first brings the stored status up to date, which includes working out the present state
if the stored one is missing or impossible. Then the first of these rules that applies decides:

1. A scheduled run waits for its schedule. It has no pods yet, so no other rule can be urgent.
2. An application that is deleted with `--cascade=orphan` is left alone: its pods must run on.
3. An application that was restored without its status waits, since it may have run already.
4. Kueue's default sizes go into the spec, before a later rule could take the change for an edit.
5. Restored pods are adopted, so that no later rule takes them for lost and runs the job again.
6. A driver that exists is recorded. This beats an edit and a suspension, which would otherwise
   leave the run uncounted and its IDs free to be used twice.
7. A valid edit, or a request for a rerun, replaces the run. It beats a failure, a deadline and a
   retry, which all belong to the old spec, but a suspension beats it. An invalid edit stops no run.
8. Otherwise the state decides. Each group of states is one function below:

    starting    NEW, INVALIDATING, RESUMING, and a rerun that is due; each waits its turn here
    running     SUBMITTED, RUNNING, UNKNOWN
    between     SUCCEEDING, FAILING, SUBMISSION_FAILED, PENDING_RERUN
    suspended   SUSPENDING, SUSPENDED
    finished    COMPLETED, FAILED

One function hands over to the next by calling it, so a state with nothing to wait for is never
written. A function that ends in `builder.proceed` or `builder.blocked_on` writes the status, unless
the state is still NEW. One that ends in `ask` writes nothing until it has the answer.

Two orders make a crash harmless at any point. Stoker records a stop before it deletes anything,
so it never takes an exit that it caused for the job's own. And it records a run only once the
driver exists, under a name derived from the run's number, so a restart finds that same driver.
"""

from collections.abc import Callable
from datetime import datetime
from typing import assert_never

from msgspec.structs import replace
from returns.pipeline import is_successful

from stoker.core.api.application import Application, has_lost_defaults, manifest_of, state_of
from stoker.core.api.causes import RunCause
from stoker.core.api.status import (
    ACTIVE,
    FINISHED,
    ApplicationState,
    CreatedObject,
    Outcome,
    State,
    Status,
)
from stoker.core.application import kueue
from stoker.core.application.executors.memory_limit import raise_memory_limits
from stoker.core.application.failures.exit_order import events_timeout_left
from stoker.core.application.failures.outcome import (
    RunEnd,
    end_of_run,
    eviction_wait_left,
    lost_driver,
    with_cause,
)
from stoker.core.application.failures.pod_checks import with_pods_checked
from stoker.core.application.failures.run_cause import cause_of_failure, log_timeout_left
from stoker.core.application.policy import Policy
from stoker.core.application.retries import memory_growth
from stoker.core.application.retries.retry import NoRetry, next_attempt, restart_policy_of
from stoker.core.application.sampling.running import with_samples
from stoker.core.application.sizing.next_size import step_to_size
from stoker.core.application.spark_policies.in_force import fault_of, in_force
from stoker.core.application.spark_policies.next_run import BREACHED, objection, wait_reason
from stoker.core.application.starting import queueing, run_record, unrecorded_run
from stoker.core.application.starting.edits import edit_restarts, refused_edit, refused_restart
from stoker.core.application.starting.launch import Delayed, Launched, LaunchFailed, launch
from stoker.core.application.starting.ownership import existing_pods, is_watched
from stoker.core.application.starting.schedule_holds import await_schedule
from stoker.core.application.status import status_updates
from stoker.core.application.status.builder import StatusBuilder
from stoker.core.application.status.restore import adopt_restored, await_restored_status
from stoker.core.application.status.status_updates import MEMORY_LIMIT_APPLIED, SPEC_VALID
from stoker.core.application.status.up_to_date import for_next_run, up_to_date
from stoker.core.application.stopping import deadlines
from stoker.core.application.stopping.clean_up import (
    KEPT_EXECUTOR_GRACE,
    kept_executors,
    with_clean_up,
)
from stoker.core.application.stopping.deletion import leave_alone
from stoker.core.application.stopping.failed_executors import too_many_failures
from stoker.core.application.stopping.finalizer import release_held, with_finalizer, with_releases
from stoker.core.application.stopping.teardown import (
    LONGEST_POLL,
    force_if_overdue,
    poll_delay,
    remove_earlier_pods,
    tear_down,
    waiting_for,
)
from stoker.core.application.stopping.time_to_live import expire
from stoker.core.effects.observed import Observed, failure_to_report, was_performed, was_tried
from stoker.core.effects.steps import (
    LONGEST_WAIT,
    NOTHING,
    AtRest,
    Decision,
    PatchSelf,
    Read,
    ReadEvents,
    RecordEvent,
    ask,
    earliest,
    live_list,
    only_reads,
    together,
    wait,
)
from stoker.core.kube.conditions import Finding, find_condition
from stoker.core.kube.kinds import POD
from stoker.core.kube.objects import is_terminating
from stoker.core.kube.pods import Phase, Pod, has_ended, has_no_grace, has_started, stays
from stoker.core.kube.problems import Invalid
from stoker.core.kube.times import after, format_time, seconds_between, stamp
from stoker.core.submission.checks.defaults import INVALID_DEFAULTS, faults_of_defaults
from stoker.core.submission.render import plan_in_quota, plan_run
from stoker.core.submission.run_ids import Run

_UNWATCHED_POLL = 5
_DEFAULTS_POLL = 30
_EVENTS_POLL = 5
_LOG_POLL = 3


def decide(app: Application, observed: Observed, policy: Policy, now: datetime) -> Decision:
    """What to do about this application now, and when to look at it again."""
    if app.other_manager:
        # An earlier application of this name may have left a driver with Stoker's finalizer.
        return release_held(observed)
    deleted = is_terminating(app.meta)
    # While a finalizer holds a deleted application, nothing else stops its pods.
    builder = up_to_date(replace(app, suspend=True) if deleted else app, observed, policy, now)
    app = builder.app
    decision = (
        await_schedule(app)
        or (leave_alone(builder.stored, observed) if deleted else None)
        or await_restored_status(app, observed, policy.platform, now)
        or _fill_sizes_for_kueue(builder)
        or adopt_restored(builder)
        or _record_outdated_driver(builder)
        or _apply_edit(builder)
    )
    # Whichever rule won, a driver whose end is recorded no longer needs its finalizer.
    return with_releases(decision, app, builder.own, observed, now)


def _fill_sizes_for_kueue(builder: StatusBuilder) -> Decision | None:
    sizes = None if state_of(builder.app) in FINISHED else _patch_for_kueue(builder)
    return ask(sizes) if sizes and not was_tried(builder.observed, sizes) else None


def _record_outdated_driver(builder: StatusBuilder) -> Decision | None:
    driver = unrecorded_run.outdated_driver(builder.app, builder.own, builder.observed)
    return _record_driver(builder, driver, then=_apply_edit) if driver else None


def _record_driver(
    builder: StatusBuilder, driver: Pod, then: Callable[[StatusBuilder], Decision]
) -> Decision:
    result = run_record.with_driver_recorded(builder, driver)
    return result if isinstance(result, Decision) else then(result.with_state(State.SUBMITTED))


def _apply_edit(builder: StatusBuilder) -> Decision:
    app, platform = builder.app, builder.policy.platform
    if edit_restarts(app, builder.policy):
        refusal = refused_restart(app, platform)
        refusal = _refused_by_policy(builder) if refusal is None else refusal
        builder = builder.with_condition(SPEC_VALID, refusal)
        return _restart(builder) if refusal is None else _by_state(builder)
    if find_condition(app.status.conditions, SPEC_VALID):
        builder = builder.with_condition(SPEC_VALID, refused_edit(app, platform))
    return _by_state(builder)


def _refused_by_policy(builder: StatusBuilder) -> Finding | None:
    found = objection(builder.app, builder.observed.rules, for_next_run(builder).policy)
    if found is None:
        return None
    return replace(found, message=f"the edit is not applied: {found.message}")


def _restart(builder: StatusBuilder) -> Decision:
    """The run is recorded as restarted, unless it has just succeeded. The retries start from 0."""
    if state_of(builder.app) in ACTIVE:
        # While this waits the edit is not applied, so its generation must not count as observed.
        earlier = replace(builder.app.meta, generation=builder.app.status.observed_generation)
        end = _own_end(replace(builder, app=replace(builder.app, meta=earlier)))
        if isinstance(end, Decision):
            return end
        if not (end and end.outcome is Outcome.SUCCEEDED):
            end = RunEnd(Outcome.RESTARTED, "the spec was edited or a rerun requested")
        builder = builder.with_deaths_counted().with_run_ended(end)
    builder = builder.with_status(status_updates.with_retries_reset(builder.app.status))
    return _starting(_stopped(builder, State.INVALIDATING))


def _by_state(builder: StatusBuilder) -> Decision:
    if unrecorded_run.unrecorded_driver(builder.app, builder.own, builder.observed):
        # The driver exists, so the run must be recorded, whatever the stored state is.
        return _starting(builder)
    match state := state_of(builder.app):
        case State.NEW | State.INVALIDATING | State.RESUMING:
            return _begin_suspension(builder) if builder.app.suspend else _starting(builder)
        case State.SUBMITTED | State.RUNNING | State.UNKNOWN:
            return _running(builder)
        case State.SUCCEEDING | State.FAILING | State.SUBMISSION_FAILED | State.PENDING_RERUN:
            return _between(builder)
        case State.SUSPENDING | State.SUSPENDED:
            return _suspended(builder)
        case State.COMPLETED | State.FAILED:
            return _finished(builder)
        case _:
            assert_never(state)


def _starting(builder: StatusBuilder) -> Decision:
    builder = for_next_run(builder)
    app = builder.app
    if sizes := _patch_for_kueue(builder):
        reason = "waiting for the default sizes to be stored in the spec"
        return builder.blocked_on(Decision((sizes,), wait(LONGEST_POLL, reason)))
    run = unrecorded_run.next_run(app)
    driver = unrecorded_run.unrecorded_driver(app, builder.own, builder.observed)
    # On the first run of an unedited spec, the pod's unique name rules out a second driver.
    first = state_of(app) is State.NEW and app.meta.generation == 1
    if not first and not was_performed(builder.observed, live_list(app.meta, POD)):
        return ask(live_list(app.meta, POD))
    if not driver and (not first or builder.own.earlier_pods) and (teardown := _teardown(builder)):
        return _read_or_block(builder, teardown)
    if driver and (end := _without_defaults(builder, driver)):
        return _record_driver(
            builder, driver, then=lambda it: _between(it.with_run_ended(end).with_stop_recorded())
        )
    if not driver and (step := step_to_size(builder)):
        return ask(step)
    plan = plan_run(manifest_of(app), run, builder.policy.platform)
    if driver and (has_ended(driver) or not stays(driver) or not is_successful(plan)):
        return _record_driver(builder, driver, then=lambda recorded: recorded.proceed(ask()))
    found = None if driver else objection(app, builder.observed.rules, builder.policy)
    if found is not None:
        return _wait_or_fail(builder, run, _held_by_policy(builder, found))
    if not is_successful(plan):
        return _reject(builder, run, plan.failure())
    if not driver and (held := queueing.await_turn(builder, run, plan.unwrap())):
        return _wait_or_fail(builder, run, held)
    planned = plan.unwrap()
    if builder.observed.rules.quotas:
        planned = plan_in_quota(manifest_of(app), run, builder.policy.platform, planned)
    planned = with_finalizer(planned) if builder.policy.driver_finalizer else planned
    is_redacted = app.defaults is None and has_lost_defaults(app)
    match result := launch(app, builder.observed, driver, planned, builder.now, is_redacted):
        case Launched():
            builder, warnings = run_record.with_submission(builder, run, planned, result)
            return builder.with_state(State.SUBMITTED).proceed(warnings)
        case LaunchFailed(reason, created) if queueing.is_quota_full(builder.observed, reason):
            return _wait_or_fail(builder, run, queueing.back_to_queue(builder, reason), created)
        case LaunchFailed(reason, created):
            return _record_failed_submission(builder, run, RunEnd(Outcome.REFUSED, reason), created)
        case Delayed():
            return _try_again(builder, run, result)
        case _:
            return _read_or_block(builder, result)


def _without_defaults(builder: StatusBuilder, driver: Pod) -> RunEnd | None:
    """No status has an unrecorded driver's defaults, so only a valid policy can give them."""
    fault = fault_of(in_force(builder.observed.rules.policies, builder.policy.platform))
    if fault is None or has_started(driver):
        return None
    return RunEnd(Outcome.FAILED, f"the policy became invalid while the run was submitted: {fault}")


def _held_by_policy(builder: StatusBuilder, found: Finding) -> Decision | RunEnd:
    """Only a first run fails of a breach. A job that has run is not ended by a new limit."""
    if found.reason == BREACHED and not builder.app.status.ledger.run:
        return RunEnd(Outcome.INVALID, found.message)
    return queueing.waiting(builder, wait_reason(found), found.reason)


def _wait_or_fail(
    builder: StatusBuilder,
    run: Run,
    held: Decision | RunEnd,
    created: tuple[CreatedObject, ...] = (),
) -> Decision:
    """A run that fails in the queue must have no driver, which only a live list can tell."""
    if isinstance(held, Decision):
        return held
    if not was_performed(builder.observed, live_list(builder.app.meta, POD)):
        return ask(live_list(builder.app.meta, POD))
    return _record_failed_submission(builder, run, held, created)


def _reject(builder: StatusBuilder, run: Run, why: Invalid) -> Decision:
    """An invalid manifest fails, unless an edit or the operator's defaults can still be fixed."""
    if faults := faults_of_defaults(manifest_of(builder.app), builder.policy.platform):
        reason = f"waiting for the operator's Spark defaults to be fixed: {Invalid(faults)}"
        event = RecordEvent("Warning", INVALID_DEFAULTS, reason)
        return builder.blocked_on(Decision((event,), wait(_DEFAULTS_POLL, reason)))
    if (refusal := refused_edit(builder.app, builder.policy.platform)) is not None:
        return builder.with_condition(SPEC_VALID, refusal).blocked_on(_until_fixed(builder))
    return _record_failed_submission(builder, run, RunEnd(Outcome.INVALID, f"{why}"))


def _try_again(builder: StatusBuilder, run: Run, delayed: Delayed) -> Decision:
    """Retries a driver that cannot be created yet. The delay counts towards the start deadlines."""
    app, now = builder.app, builder.now
    since = deadlines.first_tried(app, run)
    deadline = deadlines.creation_deadline(min(since or now, now), delayed.reason, builder.policy)
    if deadline and deadline.at <= now:
        attempted = status_updates.attempted(app, run, delayed.created, builder.policy, now)
        builder = builder.with_status(attempted).with_run_ended(deadline.end)
        is_last = isinstance(_next_attempt(builder), NoRetry)
        return _stopped(builder, State.FAILING if is_last else State.PENDING_RERUN).proceed(ask())
    note = (deadlines.note_first_try(app, run, now),) if deadline and not since else ()
    left = seconds_between(now, deadline.at) if deadline else LONGEST_POLL
    work = Decision((*note, delayed.step), wait(min(left, LONGEST_POLL), delayed.reason))
    reported = deadline or failure_to_report(builder.observed, delayed.step)
    return builder.blocked_on(work) if reported else work


def _record_failed_submission(
    builder: StatusBuilder, run: Run, end: RunEnd, created: tuple[CreatedObject, ...] = ()
) -> Decision:
    attempted = status_updates.attempted(builder.app, run, created, builder.policy, builder.now)
    builder = builder.with_status(attempted).with_run_ended(end)
    due = _next_attempt(builder)
    if isinstance(due, NoRetry):
        return _record_final_state(builder, due)
    return builder.with_state(builder.policy.state_after_refusal).blocked_on(_until(builder, due))


def _running(builder: StatusBuilder) -> Decision:
    """The driver's own exit beats a suspension, so that finished work is not done again.

    A suspension beats a lost driver and a deadline, so that it never costs a retry.
    """
    app, driver = builder.app, builder.own.driver
    end = _own_end(builder)
    if isinstance(end, Decision):
        return end
    if driver and end:
        if (left := eviction_wait_left(app, driver, end, builder.policy, builder.now)) > 0:
            reason = "the driver has exited; waiting for its node to say if it was evicted"
            return builder.blocked_on(Decision((), wait(left, reason)))
        return _after_driver(builder, end)
    read = Read(POD, app.status.driver_info.pod_name)
    may_be_stale = driver is None or driver.gone or is_terminating(driver.meta)
    if may_be_stale and read.name and not was_performed(builder.observed, read):
        return ask(read)
    if app.suspend:
        why = "the application was deleted" if is_terminating(app.meta) else "spec.suspend was set"
        end = RunEnd(Outcome.SUSPENDED, why)
        return _begin_suspension(builder.with_deaths_counted().with_run_ended(end))
    if driver is None or driver.gone or has_no_grace(driver):
        return _after_driver(builder, lost_driver(driver, app.status.ledger.disruption))
    builder, checking = with_pods_checked(builder, driver)
    builder = builder.with_state(_state_with(driver, builder.app.status))
    if end := too_many_failures(builder.app.status):
        return _between(_with_memory_grown(builder.with_run_ended(end)).with_stop_recorded())
    deadline = deadlines.next_deadline(
        builder.app.status, driver, builder.own.executors, builder.policy
    )
    if deadline and deadline.at <= builder.now:
        # The teardown lists the pods first, so a stale cache never times a run out.
        return _between(builder.with_run_ended(deadline.end).with_stop_recorded())
    builder, stalled = with_samples(builder)
    if stalled:
        return _between(builder.with_run_ended(stalled).with_stop_recorded())
    rest = run_record.create_missing(builder, driver)
    if isinstance(rest, RunEnd):
        return _between(builder.with_run_ended(rest).with_stop_recorded())
    builder, work = rest
    wake = deadlines.wake_for(deadline, builder.now)
    work = together(Decision((), wake), together(work, checking))
    return _keep_running(builder, driver, work)


def _own_end(builder: StatusBuilder) -> RunEnd | Decision | None:
    """How the driver ended by itself, if it has, or the read or wait that is needed first."""
    app, driver = builder.app, builder.own.driver
    if driver and events_timeout_left(app.status, driver, builder.observed, builder.now) > 0:
        reason = "the driver was deleted; waiting for its events to say if it had finished"
        return builder.blocked_on(Decision((), wait(_EVENTS_POLL, reason)))
    end = end_of_run(app, driver, builder.observed, builder.now) if driver else None
    return ask(end) if isinstance(end, ReadEvents) else end


def _after_driver(builder: StatusBuilder, end: RunEnd) -> Decision:
    builder = builder.with_deaths_counted()
    if end.outcome is not Outcome.SUCCEEDED:
        status, driver, policy = builder.app.status, builder.own.driver, builder.policy
        cause = cause_of_failure(status, driver, end.deleted_first, builder.observed, policy)
        if not isinstance(cause, RunCause):
            return ask(cause)
        if driver and log_timeout_left(builder.app, driver, builder.observed, builder.now) > 0:
            reason = "the driver has failed; its log could not be read, so Stoker tries again"
            return builder.blocked_on(Decision((), wait(_LOG_POLL, reason)))
        end = with_cause(end, cause)
    return _between(_with_memory_grown(builder.with_run_ended(end)))


def _with_memory_grown(builder: StatusBuilder) -> StatusBuilder:
    retried = not isinstance(_next_attempt(builder), NoRetry)
    grown = memory_growth.after_failure(builder.app, builder.policy, retried, builder.now)
    return builder.with_status(grown)


def _state_with(driver: Pod, status: Status) -> State:
    if driver.phase == "Unknown":
        return State.UNKNOWN
    # A pod never goes back to pending, though a stale cache may show it so.
    was_running = status.ledger.running_since or status.application_state.state is State.RUNNING
    return State.RUNNING if was_running else State.SUBMITTED


def _keep_running(builder: StatusBuilder, driver: Pod, work: Decision) -> Decision:
    app = builder.app
    resizes, finding = raise_memory_limits(
        app.status, builder.own.executors, builder.observed, builder.now
    )
    builder = builder.with_condition(MEMORY_LIMIT_APPLIED, finding)
    steps = (*remove_earlier_pods(builder.own), *work.steps, *resizes.steps)
    if not is_terminating(driver.meta):
        poll = wait(_UNWATCHED_POLL, "the driver has lost the labels by which it is watched")
        wake = earliest(work.wake, resizes.wake, AtRest() if is_watched(app, driver) else poll)
        return builder.proceed(Decision(steps, wake))
    # Someone else is deleting the driver. The run ends once it has exited or gone.
    steps += force_if_overdue(driver.meta, builder.now, builder.policy.force_delete_after)
    delay = poll_delay(driver.meta.deletion_timestamp, builder.now)
    reason = waiting_for("driver pod", [driver.meta])
    return builder.blocked_on(Decision(steps, wait(delay, reason)))


def _between(builder: StatusBuilder) -> Decision:
    """With no retry left the application ends, even if it is suspended: nothing could resume."""
    app, status = builder.app, builder.app.status
    if not status.runs:
        return _by_state(_stopped(builder, State.INVALIDATING))
    due = _next_attempt(builder)
    stopped = status.ledger.stopped_at is not None
    if isinstance(due, NoRetry):
        if stopped and (teardown := _teardown(builder)):
            if state_of(app) is not State.PENDING_RERUN:
                builder = builder.with_state(State.FAILING)
            return _read_or_block(builder, teardown)
        return _record_final_state(builder, due)
    if app.suspend:
        return _begin_suspension(builder)
    refused = status.runs[-1].outcome is Outcome.REFUSED
    if not stopped and status.termination_time and kept_executors(app, builder.own):
        due = max(due, after(status.termination_time, KEPT_EXECUTOR_GRACE))
    if due > builder.now:
        waiting = _until(builder, due)
    elif (refusal := refused_edit(app, builder.policy.platform)) is not None:
        # The last driver's pod is kept until then, so that its log can be read.
        builder, waiting = builder.with_condition(SPEC_VALID, refusal), _until_fixed(builder)
    else:
        return _starting(builder if refused else _stopped(builder, State.PENDING_RERUN))
    if stopped:
        work = _teardown(builder) or waiting
        return _read_or_block(builder.with_state(State.PENDING_RERUN), work)
    succeeded = status.runs[-1].outcome is Outcome.SUCCEEDED
    if not refused:
        builder = builder.with_state(State.SUCCEEDING if succeeded else State.FAILING)
    builder, clean_up = with_clean_up(builder, Phase.COMPLETED if succeeded else Phase.FAILED)
    return together(builder.blocked_on(waiting), clean_up)


def _record_final_state(builder: StatusBuilder, why: NoRetry) -> Decision:
    status = builder.app.status
    last = status.runs[-1]
    state = State.COMPLETED if last.outcome is Outcome.SUCCEEDED else State.FAILED
    message = "; ".join(filter(None, (status_updates.why_run_ended(last), why.reason)))
    final = replace(
        status,
        application_state=ApplicationState(state, message),
        termination_time=stamp(builder.now),
    )
    return _finished(builder.with_status(final))


def _finished(builder: StatusBuilder) -> Decision:
    succeeded = state_of(builder.app) is State.COMPLETED
    builder, clean_up = with_clean_up(builder, Phase.COMPLETED if succeeded else Phase.FAILED)
    expiry = expire(builder.app, builder.observed, builder.policy, builder.now)
    return builder.proceed(together(clean_up, expiry))


def _begin_suspension(builder: StatusBuilder) -> Decision:
    app = builder.app
    created: Decision | tuple[CreatedObject, ...] = ()
    if state_of(app) not in ACTIVE:
        created = unrecorded_run.unrecorded_objects(
            app, builder.observed, unrecorded_run.next_run(app), builder.policy.platform
        )
    if isinstance(created, Decision):
        return created
    unseen = state_of(app) is State.NEW and not (existing_pods(builder.own) or created)
    if unseen and builder.policy.silent_until_admitted:
        return NOTHING
    status = status_updates.with_created(app.status, created)
    status = replace(status, termination_time=None, ledger=replace(status.ledger, queued_at=None))
    return _suspended(_stopped(builder.with_status(status), State.SUSPENDING))


def _suspended(builder: StatusBuilder) -> Decision:
    """Tears the run down first. Only then is the state SUSPENDED, and only then can it resume."""
    settled = state_of(builder.app) is State.SUSPENDED
    if settled and not builder.app.suspend:
        return _starting(_stopped(builder, State.RESUMING))
    leftovers = existing_pods(builder.own) or builder.own.resources
    if (leftovers or not settled) and (teardown := _teardown(builder)):
        return _read_or_block(builder, teardown)
    builder = builder.with_status(status_updates.without_objects(builder.app.status))
    return builder.with_state(State.SUSPENDED).proceed(NOTHING if builder.app.suspend else ask())


def _stopped(builder: StatusBuilder, state: State) -> StatusBuilder:
    return builder.with_state(state).with_stop_recorded()


def _read_or_block(builder: StatusBuilder, work: Decision) -> Decision:
    """If the work only reads, write no status yet: the answers may lead to a later state."""
    return work if only_reads(work) else builder.blocked_on(work)


def _teardown(builder: StatusBuilder) -> Decision | None:
    return tear_down(builder.app, builder.observed, builder.now, builder.policy.force_delete_after)


def _patch_for_kueue(builder: StatusBuilder) -> PatchSelf | None:
    wanted = builder.policy.sizes_in_spec and not is_terminating(builder.app.meta)
    platform = builder.policy.platform
    # The sizes stay in the spec for good, so they wait for a bad policy's defaults.
    if not wanted or in_force(builder.observed.rules.policies, platform).faults:
        return None
    return kueue.fill_sizes(builder.app, platform)


def _next_attempt(builder: StatusBuilder) -> datetime | NoRetry:
    status = builder.app.status
    last = status.runs[-1]
    # Count the wait from `terminationTime`, since the run's `end` is by the node's clock.
    last = replace(last, end=status.termination_time or last.end)
    used, restart = status.ledger.retries_used, restart_policy_of(builder.app)
    return next_attempt(last, used, restart, builder.policy)


def _until_fixed(builder: StatusBuilder) -> Decision:
    number = builder.app.status.ledger.run + 1
    reason = f"run {number} waits until the invalid edit is fixed or undone"
    return Decision((), wait(LONGEST_WAIT, reason))


def _until(builder: StatusBuilder, due: datetime) -> Decision:
    reason = f"run {builder.app.status.ledger.run + 1} is due at {format_time(due)}"
    return Decision((), wait(seconds_between(builder.now, due), reason))
