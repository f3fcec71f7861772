"""Every state transition of a SparkApplication.

`decide` is level-triggered: it sees the application, its objects and the time, and remembers
nothing. An application is always in one of five situations, each a function below:

    starting    NEW, INVALIDATING, RESUMING, and a rerun that is due
    running     SUBMITTED, RUNNING, UNKNOWN
    between     SUCCEEDING, FAILING, SUBMISSION_FAILED, PENDING_RERUN
    suspended   SUSPENDING, SUSPENDED
    finished    COMPLETED, FAILED

One situation hands over to the next by calling it, so a state with nothing to wait for is
never written. Two orders make a crash harmless at any point. A stop is recorded before
anything is deleted, so the exit it causes is never taken for a verdict. A run is recorded
once its driver exists, under a derived name, so it is adopted and never doubled.

Each function takes a `Draft` and gives the decision. One that ends in `draft.proceed` or
`draft.blocked_on` writes the status, once there is a state to write; one that ends in `ask` writes
nothing until it has the answer.
"""

from datetime import datetime
from typing import assert_never

from msgspec.structs import replace
from returns.pipeline import is_successful

from stoker.core.api.application import Application, manifest_of, state_of
from stoker.core.api.causes import RunCause
from stoker.core.api.status import (
    ACTIVE,
    FINISHED,
    ApplicationState,
    Made,
    Outcome,
    State,
    Status,
)
from stoker.core.application import kueue, memory_growth, status_updates
from stoker.core.application.awaiting_restore import await_restored_status
from stoker.core.application.clean_up import KEPT_EXECUTOR_GRACE, kept_executors, with_clean_up
from stoker.core.application.deadlines import (
    creation_deadline,
    first_tried,
    next_deadline,
    note_first_try,
    wake_for,
)
from stoker.core.application.deletion import leave_alone
from stoker.core.application.draft import Draft
from stoker.core.application.edits import (
    edit_in_the_way,
    edit_restarts,
    refused_edit,
    with_applied_settings,
)
from stoker.core.application.exit_order import events_timeout_left
from stoker.core.application.finalizer import with_finalizer, with_releases
from stoker.core.application.inquiries import with_pods_looked_into
from stoker.core.application.launch import Delayed, Launched, LaunchFailed, launch
from stoker.core.application.memory_limit import raise_memory_limits
from stoker.core.application.ownership import existing_pods, is_watched, owned_by
from stoker.core.application.policy import Policy
from stoker.core.application.restore import adopt_restored
from stoker.core.application.retry import NoRetry, next_attempt, restart_policy_of
from stoker.core.application.run_cause import cause_of_failure
from stoker.core.application.run_record import (
    create_missing,
    record_submission,
    with_driver_recorded,
)
from stoker.core.application.status_repair import with_possible_state, with_possible_times
from stoker.core.application.status_updates import MEMORY_LIMIT_APPLIED, SPEC_VALID
from stoker.core.application.takeover import take_over
from stoker.core.application.teardown import (
    LONGEST_POLL,
    force_if_overdue,
    poll_delay,
    remove_strays,
    tear_down,
    waiting_for,
)
from stoker.core.application.time_to_live import expire
from stoker.core.application.unrecorded_run import (
    next_run,
    overtaken_driver,
    unrecorded_driver,
    unrecorded_objects,
)
from stoker.core.application.verdict import RunEnd, lost_driver, settling_left, verdict_on_run
from stoker.core.effects.observed import Observed, was_performed, was_tried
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
from stoker.core.kube.conditions import find_condition
from stoker.core.kube.kinds import POD
from stoker.core.kube.objects import is_terminating
from stoker.core.kube.pods import Phase, Pod, has_ended, has_no_grace, stays
from stoker.core.kube.problems import Invalid
from stoker.core.kube.times import after, seconds_between, spell_time, stamp
from stoker.core.submission.defaults import INVALID_DEFAULTS, faults_of_defaults
from stoker.core.submission.render import plan_run
from stoker.core.submission.run_ids import Run

_UNWATCHED_POLL = 5
_DEFAULTS_POLL = 30
_EVENTS_POLL = 5


def decide(app: Application, observed: Observed, policy: Policy, now: datetime) -> Decision:
    """What to do about this application now, and when to look at it again."""
    if is_terminating(app.meta):
        # A finalizer holds it, and until that goes the garbage collector will not stop its pods.
        app = replace(app, suspend=True)
    current = with_possible_state(app)
    current = replace(current, status=with_possible_times(current.status, now))
    current = replace(current, status=take_over(current, observed, policy, now))
    announced = current.status
    current = replace(current, status=with_applied_settings(current))
    current = replace(current, status=memory_growth.with_postponed_growth(current, policy, now))
    current = replace(current, status=memory_growth.with_current_sizes(current, policy, now))
    draft = Draft(
        app=current,
        observed=observed,
        policy=policy,
        now=now,
        own=owned_by(current, observed),
        stored=app.status,
        announced=announced,
    )
    decision = (
        (leave_alone(app, observed) if is_terminating(app.meta) else None)
        or await_restored_status(current, observed, policy.platform, now)
        or _fill_sizes_for_kueue(draft)
        or adopt_restored(draft)
        or _record_overtaken_run(draft)
        or _apply_edit(draft)
    )
    return with_releases(decision, current, draft.own, observed, now)


def _fill_sizes_for_kueue(draft: Draft) -> Decision | None:
    sizes = None if state_of(draft.app) in FINISHED else _patch_for_kueue(draft.app, draft.policy)
    return ask(sizes) if sizes and not was_tried(draft.observed, sizes) else None


def _by_state(draft: Draft) -> Decision:
    if unrecorded_driver(draft.app, draft.own, draft.observed):
        # Whatever made an operator start this run, it has started, and must be recorded.
        return _starting(draft)
    match state := state_of(draft.app):
        case State.NEW | State.INVALIDATING | State.RESUMING:
            return _begin_suspension(draft) if draft.app.suspend else _starting(draft)
        case State.SUBMITTED | State.RUNNING | State.UNKNOWN:
            return _running(draft)
        case State.SUCCEEDING | State.FAILING | State.SUBMISSION_FAILED | State.PENDING_RERUN:
            return _between(draft)
        case State.SUSPENDING | State.SUSPENDED:
            return _suspended(draft)
        case State.COMPLETED | State.FAILED:
            return _finished(draft)
        case _:
            assert_never(state)


def _record_overtaken_run(draft: Draft) -> Decision | None:
    """A run that was suspended or edited before its record counts, so its IDs are not reused."""
    app = draft.app
    driver = overtaken_driver(app, draft.own, draft.observed)
    if driver is None:
        return None
    recorded = with_driver_recorded(draft, driver)
    return recorded if isinstance(recorded, Decision) else _apply_edit(recorded)


def _apply_edit(draft: Draft) -> Decision:
    """An edit beats everything but a suspension, and restarts with fresh budgets."""
    app, platform = draft.app, draft.policy.platform
    if edit_restarts(app, draft.policy):
        refusal = refused_edit(app, platform)
        draft = draft.with_condition(SPEC_VALID, refusal)
        return _by_state(draft) if refusal else _restart(draft)
    if find_condition(app.status.conditions, SPEC_VALID):
        draft = draft.with_condition(SPEC_VALID, edit_in_the_way(app, platform))
    return _by_state(draft)


def _restart(draft: Draft) -> Decision:
    if state_of(draft.app) in ACTIVE:
        driver = draft.own.driver
        end = driver and verdict_on_run(draft.app, driver, draft.observed, draft.now)
        if isinstance(end, ReadEvents):
            return ask(end)
        if not (end and end.outcome is Outcome.SUCCEEDED):
            end = RunEnd(Outcome.RESTARTED, "the spec was edited or a rerun requested")
        draft = draft.with_deaths_counted().with_run_ended(end)
    draft = draft.with_status(status_updates.with_fresh_budgets(draft.app.status))
    return _starting(draft.with_state(State.INVALIDATING).with_stop_recorded())


def _starting(draft: Draft) -> Decision:
    app = draft.app
    if sizes := _patch_for_kueue(app, draft.policy):
        reason = "waiting for the default sizes to be stored in the spec"
        return draft.blocked_on(Decision((sizes,), wait(LONGEST_POLL, reason)))
    run = next_run(app)
    driver = unrecorded_driver(app, draft.own, draft.observed)
    # A spec that has never changed can have no driver but this one, whose name guards it.
    first = state_of(app) is State.NEW and app.meta.generation == 1
    if not first and not was_performed(draft.observed, live_list(app.meta, POD)):
        return ask(live_list(app.meta, POD))
    if not driver and (not first or draft.own.strays) and (teardown := _teardown(draft)):
        return _read_or_block(draft, teardown)
    plan = plan_run(manifest_of(app), run, draft.policy.platform)
    if driver and (has_ended(driver) or not stays(driver) or not is_successful(plan)):
        recorded = with_driver_recorded(draft, driver)
        return recorded if isinstance(recorded, Decision) else recorded.proceed(ask())
    if not is_successful(plan):
        return _reject(draft, run, plan.failure())
    planned = with_finalizer(plan.unwrap()) if draft.policy.driver_finalizer else plan.unwrap()
    match result := launch(app, draft.observed, driver, planned, draft.now):
        case Launched():
            return record_submission(draft, run, planned, result)
        case LaunchFailed(reason, made):
            return _record_failed_submission(draft, run, RunEnd(Outcome.REFUSED, reason), made)
        case Delayed():
            return _try_again(draft, run, result)
        case _:
            return _read_or_block(draft, result)


def _reject(draft: Draft, run: Run, why: Invalid) -> Decision:
    """A manifest is never blamed for the platform's defaults. It waits until they are mended."""
    if faults := faults_of_defaults(manifest_of(draft.app), draft.policy.platform):
        reason = f"waiting for the operator's Spark defaults to be mended: {Invalid(faults)}"
        event = RecordEvent("Warning", INVALID_DEFAULTS, reason)
        return draft.blocked_on(Decision((event,), wait(_DEFAULTS_POLL, reason)))
    if refusal := edit_in_the_way(draft.app, draft.policy.platform):
        return draft.with_condition(SPEC_VALID, refusal).blocked_on(_until_fixed(draft))
    return _record_failed_submission(draft, run, RunEnd(Outcome.INVALID, f"{why}"))


def _try_again(draft: Draft, run: Run, delayed: Delayed) -> Decision:
    """The driver cannot be created yet. That time counts towards the deadlines for its start."""
    app, now = draft.app, draft.now
    since = first_tried(app, run)
    deadline = creation_deadline(min(since or now, now), delayed.reason, draft.policy)
    if deadline and deadline.at <= now:
        draft = draft.with_status(
            status_updates.attempted(app, run, delayed.made, draft.policy, now)
        ).with_run_ended(deadline.end)
        state = State.FAILING if isinstance(_next_attempt(draft), NoRetry) else State.PENDING_RERUN
        return draft.with_state(state).with_stop_recorded().proceed(ask())
    note = (note_first_try(app, run, now),) if deadline and not since else ()
    left = seconds_between(now, deadline.at) if deadline else LONGEST_POLL
    work = Decision((*note, delayed.step), wait(min(left, LONGEST_POLL), delayed.reason))
    return draft.blocked_on(work) if deadline or draft.observed.keeps_failing else work


def _record_failed_submission(
    draft: Draft, run: Run, end: RunEnd, made: tuple[Made, ...] = ()
) -> Decision:
    attempted = status_updates.attempted(draft.app, run, made, draft.policy, draft.now)
    draft = draft.with_status(attempted).with_run_ended(end)
    due = _next_attempt(draft)
    if isinstance(due, NoRetry):
        return _record_final_state(draft, due)
    return draft.with_state(draft.policy.state_after_refusal).blocked_on(_until(draft, due))


def _running(draft: Draft) -> Decision:
    app, driver = draft.app, draft.own.driver
    if driver and events_timeout_left(app.status, driver, draft.observed, draft.now) > 0:
        reason = "the driver was deleted; waiting for its events to say if it had finished"
        return draft.blocked_on(Decision((), wait(_EVENTS_POLL, reason)))
    if driver and (verdict := verdict_on_run(app, driver, draft.observed, draft.now)):
        if isinstance(verdict, ReadEvents):
            return ask(verdict)
        if (left := settling_left(app, driver, verdict, draft.policy, draft.now)) > 0:
            reason = "the driver has exited; waiting for its node to say if it was evicted"
            return draft.blocked_on(Decision((), wait(left, reason)))
        return _after_driver(draft, verdict)
    read = Read(POD, app.status.driver_info.pod_name)
    doubtful = driver is None or driver.gone or is_terminating(driver.meta)
    if doubtful and read.name and not was_performed(draft.observed, read):
        return ask(read)
    if app.suspend:
        why = "the application was deleted" if is_terminating(app.meta) else "spec.suspend was set"
        end = RunEnd(Outcome.SUSPENDED, why)
        return _begin_suspension(draft.with_deaths_counted().with_run_ended(end))
    if driver is None or driver.gone or has_no_grace(driver):
        return _after_driver(draft, lost_driver(driver, app.status.ledger.disruption))
    draft, inquiring = with_pods_looked_into(draft, driver)
    draft = draft.with_state(_state_with(driver, draft.app.status))
    deadline = next_deadline(draft.app.status, driver, draft.own.executors, draft.policy)
    if deadline and deadline.at <= draft.now:
        # The teardown lists the pods first, so a stale cache never times a run out.
        return _between(draft.with_run_ended(deadline.end).with_stop_recorded())
    rest = create_missing(draft, driver)
    if isinstance(rest, RunEnd):
        return _between(draft.with_run_ended(rest).with_stop_recorded())
    draft, work = rest
    work = together(Decision((), wake_for(deadline, draft.now)), together(work, inquiring))
    return _keep_running(draft, driver, work)


def _after_driver(draft: Draft, end: RunEnd) -> Decision:
    draft = draft.with_deaths_counted()
    if end.outcome is not Outcome.SUCCEEDED:
        cause = cause_of_failure(
            draft.app.status, draft.own.driver, end.deleted_first, draft.observed, draft.policy
        )
        if not isinstance(cause, RunCause):
            return ask(cause)
        end = replace(end, cause=cause)
    draft = draft.with_run_ended(end)
    retried = not isinstance(_next_attempt(draft), NoRetry)
    grown = memory_growth.after_failure(draft.app, draft.policy, retried, draft.now)
    return _between(draft.with_status(grown))


def _state_with(driver: Pod, status: Status) -> State:
    if driver.phase == "Unknown":
        return State.UNKNOWN
    # A pod never goes back to pending, though a stale cache may show it so.
    was_running = status.ledger.running_since or status.application_state.state is State.RUNNING
    return State.RUNNING if was_running else State.SUBMITTED


def _keep_running(draft: Draft, driver: Pod, work: Decision) -> Decision:
    app = draft.app
    resizes, finding = raise_memory_limits(
        app.status, draft.own.executors, draft.observed, draft.now
    )
    draft = draft.with_condition(MEMORY_LIMIT_APPLIED, finding)
    steps = (*remove_strays(draft.own), *work.steps, *resizes.steps)
    if not is_terminating(driver.meta):
        poll = wait(_UNWATCHED_POLL, "the driver has lost the labels by which it is watched")
        wake = earliest(work.wake, resizes.wake, AtRest() if is_watched(app, driver) else poll)
        return draft.proceed(Decision(steps, wake))
    # Someone else is deleting the driver. Its exit or its absence will be the verdict.
    steps += force_if_overdue(driver.meta, draft.now, draft.policy.force_delete_after)
    delay = poll_delay(driver.meta.deletion_timestamp, draft.now)
    return draft.blocked_on(Decision(steps, wait(delay, waiting_for("driver pod", [driver.meta]))))


def _between(draft: Draft) -> Decision:
    app, status = draft.app, draft.app.status
    if not status.runs:
        return _by_state(draft.with_state(State.INVALIDATING).with_stop_recorded())
    due = _next_attempt(draft)
    stopped = status.ledger.stopped_at is not None
    if isinstance(due, NoRetry):
        if stopped and (teardown := _teardown(draft)):
            pending = state_of(app) is State.PENDING_RERUN
            return _read_or_block(draft if pending else draft.with_state(State.FAILING), teardown)
        return _record_final_state(draft, due)
    if app.suspend:
        return _begin_suspension(draft)
    refused = status.runs[-1].outcome is Outcome.REFUSED
    if not stopped and status.termination_time and kept_executors(app, draft.own):
        due = max(due, after(status.termination_time, KEPT_EXECUTOR_GRACE))
    if due > draft.now:
        waiting = _until(draft, due)
    elif refusal := edit_in_the_way(app, draft.policy.platform):
        # The last driver stays meanwhile, with its log.
        draft, waiting = draft.with_condition(SPEC_VALID, refusal), _until_fixed(draft)
    else:
        return _starting(
            draft if refused else draft.with_state(State.PENDING_RERUN).with_stop_recorded()
        )
    if stopped:
        return _read_or_block(draft.with_state(State.PENDING_RERUN), _teardown(draft) or waiting)
    succeeded = status.runs[-1].outcome is Outcome.SUCCEEDED
    if not refused:
        draft = draft.with_state(State.SUCCEEDING if succeeded else State.FAILING)
    draft, clean_up = with_clean_up(draft, Phase.COMPLETED if succeeded else Phase.FAILED)
    return together(draft.blocked_on(waiting), clean_up)


def _record_final_state(draft: Draft, why: NoRetry) -> Decision:
    status = draft.app.status
    last = status.runs[-1]
    state = State.COMPLETED if last.outcome is Outcome.SUCCEEDED else State.FAILED
    message = "; ".join(filter(None, (status_updates.account_of(last), why.reason)))
    final = replace(
        status,
        application_state=ApplicationState(state, message),
        termination_time=stamp(draft.now),
    )
    return _finished(draft.with_status(final))


def _finished(draft: Draft) -> Decision:
    succeeded = state_of(draft.app) is State.COMPLETED
    draft, clean_up = with_clean_up(draft, Phase.COMPLETED if succeeded else Phase.FAILED)
    return draft.proceed(together(clean_up, expire(draft.app, draft.policy, draft.now)))


def _begin_suspension(draft: Draft) -> Decision:
    app = draft.app
    made: Decision | tuple[Made, ...] = ()
    if state_of(app) not in ACTIVE:
        made = unrecorded_objects(app, draft.observed, next_run(app), draft.policy.platform)
    if isinstance(made, Decision):
        return made
    unseen = state_of(app) is State.NEW and not (existing_pods(draft.own) or made)
    if unseen and draft.policy.silent_until_admitted:
        return NOTHING
    status = replace(status_updates.with_made(app.status, made), termination_time=None)
    return _suspended(draft.with_status(status).with_state(State.SUSPENDING).with_stop_recorded())


def _suspended(draft: Draft) -> Decision:
    """A resume waits for the teardown. So does SUSPENDED, which promises that no pod is left."""
    settled = state_of(draft.app) is State.SUSPENDED
    if settled and not draft.app.suspend:
        return _starting(draft.with_state(State.RESUMING).with_stop_recorded())
    leftovers = existing_pods(draft.own) or draft.own.resources
    if (leftovers or not settled) and (teardown := _teardown(draft)):
        return _read_or_block(draft, teardown)
    draft = draft.with_status(status_updates.without_objects(draft.app.status))
    return draft.with_state(State.SUSPENDED).proceed(NOTHING if draft.app.suspend else ask())


def _read_or_block(draft: Draft, work: Decision) -> Decision:
    """Work that only reads leaves the draft unwritten, since the answers may skip its state."""
    return work if only_reads(work) else draft.blocked_on(work)


def _teardown(draft: Draft) -> Decision | None:
    return tear_down(draft.app, draft.observed, draft.now, draft.policy.force_delete_after)


def _patch_for_kueue(app: Application, policy: Policy) -> PatchSelf | None:
    wanted = policy.sizes_in_spec and not is_terminating(app.meta)
    return kueue.fill_sizes(app, policy.platform) if wanted else None


def _next_attempt(draft: Draft) -> datetime | NoRetry:
    status = draft.app.status
    last = status.runs[-1]
    # The run's own end is by its node's clock. A wait is measured on the operator's.
    last = replace(last, end=status.termination_time or last.end)
    return next_attempt(last, status.ledger.spent, restart_policy_of(draft.app), draft.policy)


def _until_fixed(draft: Draft) -> Decision:
    reason = (
        f"run {draft.app.status.ledger.run + 1} waits until the invalid edit is fixed or undone"
    )
    return Decision((), wait(LONGEST_WAIT, reason))


def _until(draft: Draft, due: datetime) -> Decision:
    reason = f"run {draft.app.status.ledger.run + 1} is due at {spell_time(due)}"
    return Decision((), wait(seconds_between(draft.now, due), reason))
