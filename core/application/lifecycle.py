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
after its objects are created, under derived names, so it is adopted and never doubled.
"""

from datetime import datetime
from typing import assert_never

from msgspec.structs import replace
from returns.pipeline import is_successful

from stoker.core.api.application import Application, manifest_of, state_of
from stoker.core.api.status import (
    ACTIVE,
    FINISHED,
    ApplicationState,
    DriverInfo,
    Made,
    Outcome,
    Spent,
    State,
    Status,
    driver_container,
)
from stoker.core.application import status_updates
from stoker.core.application.deadlines import (
    expire,
    look_after_run,
    next_deadline,
    submission_warnings,
    tidy_after_run,
)
from stoker.core.application.draft import (
    Case,
    Move,
    case_of,
    decision_of,
    doing,
    having,
    proceeding,
)
from stoker.core.application.edits import fill_sizes, is_edited
from stoker.core.application.launch import Launched, LaunchFailed, launch
from stoker.core.application.ownership import existing_pods
from stoker.core.application.policy import Policy
from stoker.core.application.retry import NoRetry, next_attempt
from stoker.core.application.takeover import adopt
from stoker.core.application.teardown import (
    KEPT_EXECUTOR_GRACE,
    LONGEST_POLL,
    live_list,
    sparing,
    tear_down,
)
from stoker.core.application.unrecorded_run import unrecorded_driver, unrecorded_objects
from stoker.core.application.verdict import RunEnd, lost_driver, verdict_of
from stoker.core.effects.observed import Observed, was_performed, was_tried
from stoker.core.effects.steps import AtRest, Decision, Read, ask, wait
from stoker.core.kube.conditions import Finding
from stoker.core.kube.kinds import POD
from stoker.core.kube.objects import is_terminating
from stoker.core.kube.pods import Phase, Pod, container_of
from stoker.core.kube.problems import Invalid
from stoker.core.kube.times import after, seconds_between, spell_time, stamp
from stoker.core.submission.plan import Plan
from stoker.core.submission.render import render, validate
from stoker.core.submission.run_ids import Run, run_of
from stoker.core.submission.sizing import demand_of


def decide(app: Application, observed: Observed, policy: Policy, now: datetime) -> Decision:
    """What to do about this application now, and when to look at it again."""
    if is_terminating(app.meta):
        # Every object's owner chain ends at the application, so the garbage collector has it.
        return Decision((), AtRest())
    fill = None if state_of(app) in FINISHED else fill_sizes(app, policy)
    if fill and not was_tried(observed, fill):
        return ask(fill, reason="storing the default sizes in the spec")
    adopted = replace(app, status=adopt(app, observed, policy, now))
    case = case_of(adopted, observed, policy, now)
    return decision_of(_overtaken(case) or _edit(case), app.status, case)


def _move(case: Case) -> Move:
    match state := state_of(case.app):
        case State.NEW | State.INVALIDATING | State.RESUMING:
            return _suspend(case) if case.app.suspend else _starting(case)
        case State.SUBMITTED | State.RUNNING | State.UNKNOWN:
            return _running(case)
        case State.SUCCEEDING | State.FAILING | State.SUBMISSION_FAILED | State.PENDING_RERUN:
            return _between(case)
        case State.SUSPENDING | State.SUSPENDED:
            return _suspended(case)
        case State.COMPLETED | State.FAILED:
            return _finished(case)
        case _:
            assert_never(state)


def _enter(case: Case, state: State) -> Case:
    status = case.app.status
    entered = replace(status.application_state, state=state)
    return having(case, replace(status, application_state=entered))


def _end(case: Case, ending: RunEnd) -> Case:
    return having(case, status_updates.ended(case.app.status, ending, case.policy, case.now))


def _stop(case: Case) -> Case:
    return having(case, status_updates.stopping(case.app.status, case.now))


def _teardown(case: Case) -> Decision | None:
    return tear_down(case.app, case.observed, case.now, case.policy.force_delete_after)


def _next_run(app: Application) -> Run:
    return run_of(app.meta.uid, app.status.ledger.run + 1, app.fingerprint)


def _unrecorded(case: Case) -> Decision | tuple[Made, ...]:
    return unrecorded_objects(case.app, case.observed, _next_run(case.app), case.policy.platform)


def _overtaken(case: Case) -> Move | None:
    """A run that was suspended or edited before its record counts, so its IDs are not reused."""
    app, run = case.app, _next_run(case.app)
    driver = unrecorded_driver(case.own, run)
    if driver is None or (driver.meta.labels.fingerprint == app.fingerprint and not app.suspend):
        return None
    made = _unrecorded(case)
    if isinstance(made, Decision):
        return doing(case, made)
    run = replace(run, fingerprint=driver.meta.labels.fingerprint)
    status = status_updates.attempted(app, run, made, case.policy, case.now)
    demand = demand_of(manifest_of(app), case.policy.platform)
    status = status_updates.submitted(
        status, run, demand, driver, DriverInfo(pod_name=driver.meta.name)
    )
    case = case_of(replace(app, status=status), case.observed, case.policy, case.now)
    return _running(case) if app.suspend else _restart(_enter(case, State.SUBMITTED))


def _edit(case: Case) -> Move:
    """An edit beats everything but a suspension, and restarts with fresh budgets."""
    app, state = case.app, state_of(case.app)
    # In these states the next submission takes whatever the spec is by then.
    unsubmitted = (State.NEW, State.INVALIDATING, State.SUSPENDING, State.SUSPENDED, State.RESUMING)
    settled = state in FINISHED and not case.policy.edits_rerun_finished
    applies = is_edited(app) and not (app.suspend or state in unsubmitted or settled)
    faults = Invalid(validate(manifest_of(app), case.policy.platform) if applies else ())
    message = f"the edit is not applied: {faults}"
    finding = Finding(False, "InvalidEdit", message) if faults.problems else None
    case = having(
        case, status_updates.noting(app.status, status_updates.SPEC_VALID, finding, case.now)
    )
    return _restart(case) if applies and not finding else _move(case)


def _restart(case: Case) -> Move:
    if state_of(case.app) in ACTIVE:
        case = _end(case, RunEnd(Outcome.RESTARTED, "the spec was edited or a rerun requested"))
    status = case.app.status
    fresh = replace(
        status,
        application_state=ApplicationState(State.INVALIDATING),
        termination_time=None,
        execution_attempts=0,
        submission_attempts=0,
        ledger=replace(status.ledger, spent=Spent()),
    )
    return _starting(_stop(having(case, fresh)))


def _starting(case: Case) -> Move:
    app = case.app
    if fill := fill_sizes(app, case.policy):
        reason = "waiting for the default sizes to be stored in the spec"
        return doing(case, Decision((fill,), wait(LONGEST_POLL, reason)))
    run = _next_run(app)
    driver = unrecorded_driver(case.own, run)
    # A spec that has never changed can have no driver but this one, whose name guards it.
    first = state_of(app) is State.NEW and app.meta.generation == 1
    if not first and not was_performed(case.observed, live_list(app, POD)):
        return doing(case, ask(live_list(app, POD), reason="looking for an earlier driver"))
    if not driver and (not first or case.own.strays) and (teardown := _teardown(case)):
        return doing(case, teardown)
    plan = render(manifest_of(app), run, case.policy.platform)
    if not is_successful(plan):
        return _not_submitted(case, run, RunEnd(Outcome.INVALID, f"{plan.failure()}"))
    match result := launch(app, case.observed, driver, plan.unwrap(), case.now):
        case Launched():
            return _submitted(case, run, plan.unwrap(), result)
        case LaunchFailed(reason, made):
            return _not_submitted(case, run, RunEnd(Outcome.REFUSED, reason), made)
        case _:
            return doing(case, result)


def _submitted(case: Case, run: Run, plan: Plan, launched: Launched) -> Move:
    status = status_updates.attempted(case.app, run, launched.made, case.policy, case.now)
    status = status_updates.submitted(status, run, plan.demand, launched.driver, launched.info)
    # Recorded now as the next decision would record it, which saves a write.
    status = status_updates.progressing(status, launched.driver, (), case.policy, case.now)
    warnings = submission_warnings(launched, plan.demand, case.policy)
    recording = Decision(warnings, wait(1, "recording the submission"))
    return proceeding(_enter(having(case, status), State.SUBMITTED), recording)


def _not_submitted(case: Case, run: Run, ending: RunEnd, made: tuple[Made, ...] = ()) -> Move:
    case = _end(
        having(case, status_updates.attempted(case.app, run, made, case.policy, case.now)), ending
    )
    status = _enter(case, case.policy.state_after_refusal).app.status
    due = next_attempt(status.runs[-1], status.ledger.spent, case.app.restart, case.policy)
    if isinstance(due, NoRetry):
        return _finish(case, due)
    return doing(having(case, status), _until(case, due))


def _running(case: Case) -> Move:
    app, driver = case.app, case.own.driver
    container = driver_container(app.status)
    # An outside controller's stop may have deleted the driver already. That exit is no verdict.
    judged = driver
    if app.suspend and driver and is_terminating(driver.meta):
        judged = driver.before_deletion
    if judged and (verdict := verdict_of(judged, container)):
        started = app.status.ledger.running_since or container_of(judged, container).started_at
        ledger = replace(app.status.ledger, running_since=started)
        return _between(_end(having(case, replace(app.status, ledger=ledger)), verdict))
    read = Read(POD, app.status.driver_info.pod_name)
    doubtful = driver is None or driver.gone or is_terminating(driver.meta)
    if doubtful and read.name and not was_performed(case.observed, read):
        return doing(case, ask(read, reason="confirming that the driver exists"))
    if app.suspend:
        return _suspend(_end(case, RunEnd(Outcome.SUSPENDED, "spec.suspend was set")))
    if driver is None or driver.gone:
        return _between(_end(case, lost_driver(driver, app.status.ledger.disruption)))
    status = status_updates.progressing(
        app.status, driver, case.own.executors, case.policy, case.now
    )
    case = _enter(having(case, status), _state_with(driver, status))
    deadline = next_deadline(case, driver)
    if deadline and deadline.at <= case.now:
        # The teardown lists the pods first, so a stale cache never times a run out.
        return _between(_stop(_end(case, deadline.ending)))
    return look_after_run(case, driver, deadline)


def _state_with(driver: Pod, status: Status) -> State:
    if driver.phase == "Unknown":
        return State.UNKNOWN
    # A pod never goes back to pending, though a stale cache may show it so.
    was_running = status.ledger.running_since or status.application_state.state is State.RUNNING
    return State.RUNNING if was_running else State.SUBMITTED


def _between(case: Case) -> Move:
    app, status = case.app, case.app.status
    if not status.runs:
        return _move(_stop(_enter(case, State.INVALIDATING)))
    last = status.runs[-1]
    due = next_attempt(last, status.ledger.spent, app.restart, case.policy)
    stopped = status.ledger.stopped_at is not None
    if isinstance(due, NoRetry):
        if stopped and (teardown := _teardown(case)):
            pending = state_of(app) is State.PENDING_RERUN
            return doing(case if pending else _enter(case, State.FAILING), teardown)
        return _finish(case, due)
    if app.suspend:
        return _suspend(case)
    refused = last.outcome is Outcome.REFUSED
    if not stopped and status.termination_time and sparing(app, case.own):
        due = max(due, after(status.termination_time, KEPT_EXECUTOR_GRACE))
    if due <= case.now:
        return _starting(case if refused else _stop(_enter(case, State.PENDING_RERUN)))
    waiting = _until(case, due)
    if stopped:
        return doing(_enter(case, State.PENDING_RERUN), _teardown(case) or waiting)
    succeeded = last.outcome is Outcome.SUCCEEDED
    if not refused:
        case = _enter(case, State.SUCCEEDING if succeeded else State.FAILING)
    return tidy_after_run(case, Phase.COMPLETED if succeeded else Phase.FAILED, waiting)


def _until(case: Case, due: datetime) -> Decision:
    reason = f"run {case.app.status.ledger.run + 1} is due at {spell_time(due)}"
    return Decision((), wait(seconds_between(case.now, due), reason))


def _finish(case: Case, why: NoRetry) -> Move:
    status = case.app.status
    last = status.runs[-1]
    state = State.COMPLETED if last.outcome is Outcome.SUCCEEDED else State.FAILED
    message = f"{last.reason}; {why.reason}" if why.reason else last.reason
    final = replace(
        status,
        application_state=ApplicationState(state, message),
        termination_time=stamp(case.now),
    )
    return _finished(having(case, final))


def _finished(case: Case) -> Move:
    succeeded = state_of(case.app) is State.COMPLETED
    move = tidy_after_run(case, Phase.COMPLETED if succeeded else Phase.FAILED)
    return expire(case, move)


def _suspend(case: Case) -> Move:
    made = () if state_of(case.app) in ACTIVE else _unrecorded(case)
    if isinstance(made, Decision):
        return doing(case, made)
    unseen = state_of(case.app) is State.NEW and not (case.own.strays or made)
    if unseen and case.policy.silent_until_admitted:
        return Move(None)
    status = replace(status_updates.having_made(case.app.status, made), termination_time=None)
    return _suspended(_stop(_enter(having(case, status), State.SUSPENDING)))


def _suspended(case: Case) -> Move:
    """A resume waits for the teardown. So does SUSPENDED, which promises that no pod is left."""
    settled = state_of(case.app) is State.SUSPENDED
    if settled and not case.app.suspend:
        return _starting(_stop(_enter(case, State.RESUMING)))
    leftovers = existing_pods(case.own) or case.own.resources
    if (leftovers or not settled) and (teardown := _teardown(case)):
        return doing(case, teardown)
    case = _enter(having(case, status_updates.vacated(case.app.status)), State.SUSPENDED)
    wake = AtRest() if case.app.suspend else wait(1, "resuming")
    return proceeding(case, Decision((), wake))
