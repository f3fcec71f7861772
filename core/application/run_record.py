"""Recording a run as soon as its driver exists, and then creating what it still lacks."""

from collections.abc import Iterable

from msgspec.structs import replace

from stoker.core.api.application import manifest_of
from stoker.core.api.status import Demand, Outcome, State, Status
from stoker.core.application import kueue, status_updates
from stoker.core.application.deadlines import first_tried
from stoker.core.application.draft import Draft
from stoker.core.application.launch import Launched, launch
from stoker.core.application.ownership import owned_by
from stoker.core.application.teardown import poll_delay
from stoker.core.application.unrecorded_run import next_run, numbered_run, unrecorded_objects
from stoker.core.application.verdict import RunEnd
from stoker.core.effects.steps import NOTHING, AtRest, Decision, RecordEvent, ask, wait
from stoker.core.kube.pods import Pod, has_started, stays
from stoker.core.submission.plan import Plan
from stoker.core.submission.render import plan_run
from stoker.core.submission.run_ids import Run
from stoker.core.submission.sizing import demand_of
from stoker.core.submission.ui_settings import ui_settings_in


def record_submission(draft: Draft, run: Run, plan: Plan, launched: Launched) -> Decision:
    """The decision that records a run which has just been launched."""
    policy, now = draft.policy, draft.now
    status = _submitted(draft, run, plan.demand, launched.driver)
    status = status_updates.with_ui(status, ui_settings_in(plan.submit.conf))
    status = status_updates.with_objects(
        status, launched.info, launched.made, launched.missing, now
    )
    # Recorded now as the next decision would record it, which saves a write.
    status = status_updates.with_pods(status, launched.driver, (), policy, now)
    warnings = launched.warnings + policy.warnings
    if policy.executors_counted_in_map:
        warnings += kueue.cap_warnings(plan.demand, policy.executor_cap)
    return draft.with_status(status).with_state(State.SUBMITTED).proceed(ask(*_events(warnings)))


def with_driver_recorded(draft: Draft, driver: Pod) -> Draft | Decision:
    """The draft with the run of a driver that needs nothing more, or the reads that come first."""
    app, platform, run = draft.app, draft.policy.platform, next_run(draft.app)
    made = unrecorded_objects(app, draft.observed, run, platform)
    if isinstance(made, Decision):
        return made
    run = replace(run, fingerprint=driver.meta.labels.fingerprint)
    status = _submitted(draft, run, demand_of(manifest_of(app), platform), driver)
    # Its other objects may be missing, and a refused edit can keep them from being made for now.
    status = replace(status, ledger=replace(status.ledger, incomplete=not has_started(driver)))
    draft = draft.with_status(status_updates.with_made(status, made)).with_state(State.SUBMITTED)
    return replace(draft, own=owned_by(draft.app, draft.observed))


def create_missing(draft: Draft, driver: Pod) -> tuple[Draft, Decision] | RunEnd:
    """The work on the objects that the recorded run lacks, or its end if it can never start."""
    app, now = draft.app, draft.now
    if not (app.status.ledger.incomplete and stays(driver)):
        return draft, NOTHING
    run = numbered_run(app, app.status.ledger.run)
    run = replace(run, fingerprint=driver.meta.labels.fingerprint)
    plan = plan_run(manifest_of(app), run, draft.policy.platform).value_or(None)
    if plan is None:
        return draft, NOTHING
    result = launch(app, draft.observed, driver, plan, now)
    if isinstance(result, Decision):
        return draft, result
    if not isinstance(result, Launched):
        return RunEnd(Outcome.FAILED, result.reason)
    status = status_updates.with_objects(app.status, result.info, result.made, result.missing, now)
    events = _events(each for each in result.warnings if each not in plan.warnings)
    delay = poll_delay(status.last_submission_attempt_time, now)
    wake = wait(delay, result.missing) if result.missing else AtRest()
    return draft.with_status(status), Decision((*events, *result.removals), wake)


def _submitted(draft: Draft, run: Run, demand: Demand, driver: Pod) -> Status:
    status = status_updates.attempted(draft.app, run, (), draft.policy, draft.now)
    status = status_updates.submitted(status, run, demand, driver)
    return replace(status, ledger=replace(status.ledger, first_tried=first_tried(draft.app, run)))


def _events(warnings: Iterable[str]) -> tuple[RecordEvent, ...]:
    return tuple(RecordEvent("Warning", "SubmissionWarning", text) for text in warnings)
