"""Recording a run as soon as its driver exists, and then creating what it still lacks."""

from msgspec.structs import replace

from stoker.core.api.application import as_started, has_lost_defaults, manifest_of
from stoker.core.api.status import Outcome, RequestedExecutors, Status
from stoker.core.application import kueue
from stoker.core.application.failures.exits import EXIT_ON_OOM_OPTION
from stoker.core.application.failures.outcome import RunEnd
from stoker.core.application.policy import Policy
from stoker.core.application.sampling.target import why_unsampled
from stoker.core.application.starting.launch import Launched, launch
from stoker.core.application.starting.ownership import owned_by
from stoker.core.application.starting.unrecorded_run import (
    next_run,
    numbered_run,
    unrecorded_objects,
)
from stoker.core.application.status import status_updates
from stoker.core.application.status.builder import StatusBuilder
from stoker.core.application.stopping.deadlines import first_tried
from stoker.core.application.stopping.teardown import poll_delay
from stoker.core.effects.steps import NOTHING, AtRest, Decision, ask, wait
from stoker.core.kube.pods import Pod, has_started, stays
from stoker.core.submission.plan import Plan
from stoker.core.submission.render import plan_run
from stoker.core.submission.run_ids import Run
from stoker.core.submission.sizing import executors_requested_by, ui_settings_in


def with_submission(
    builder: StatusBuilder, run: Run, plan: Plan, launched: Launched
) -> tuple[StatusBuilder, Decision]:
    """Records a run that has just been launched, and returns the warning events about it."""
    policy, now = builder.policy, builder.now
    status = _submitted(builder, run, plan.requested, launched.driver)
    if any(EXIT_ON_OOM_OPTION in each for each in plan.submit.conf.values()):
        status = replace(status, ledger=replace(status.ledger, exits_on_oom=True))
    status = replace(status, ledger=replace(status.ledger, limits_failures=plan.limits_failures))
    status = status_updates.with_ui(status, ui_settings_in(plan.submit.conf))
    status = status_updates.with_objects(
        status, launched.info, launched.created, launched.missing, now
    )
    # The next decision would record the pods anyway. Doing it now saves a status write.
    status = status_updates.with_pods(status, launched.driver, (), policy, now)
    warnings = launched.warnings + policy.warnings + _unsampled(plan, launched.driver, policy)
    if policy.executors_counted_in_map:
        warnings += kueue.cap_warnings(plan.requested, policy.executor_cap)
    return builder.with_status(status), ask(*status_updates.submission_warnings(warnings))


def _unsampled(plan: Plan, driver: Pod, policy: Policy) -> tuple[str, ...]:
    """A warning for each setting that needs samples, if the collector will take none."""
    why = why_unsampled(policy.collector, ui_settings_in(plan.submit.conf).enabled, driver)
    wanted = {"stall-timeout": policy.stall_timeout, "right-size": policy.right_size}
    return tuple(f"{name} has no effect, since {why}" for name, on in wanted.items() if on and why)


def with_driver_recorded(builder: StatusBuilder, driver: Pod) -> StatusBuilder | Decision:
    """Records a run without creating its other objects, or returns the reads needed first."""
    app, platform, run = builder.app, builder.policy.platform, next_run(builder.app)
    created = unrecorded_objects(app, builder.observed, run, platform)
    if isinstance(created, Decision):
        return created
    run = replace(run, fingerprint=driver.meta.labels.fingerprint)
    status = _submitted(builder, run, executors_requested_by(manifest_of(app), platform), driver)
    # Its other objects may be missing. `create_missing` adds them once the spec is valid.
    status = replace(status, ledger=replace(status.ledger, incomplete=not has_started(driver)))
    builder = builder.with_status(status_updates.with_created(status, created))
    return replace(builder, own=owned_by(builder.app, builder.observed))


def create_missing(builder: StatusBuilder, driver: Pod) -> tuple[StatusBuilder, Decision] | RunEnd:
    """Creates the objects that the recorded run lacks, or ends the run if one is refused."""
    app, now = builder.app, builder.now
    if not (app.status.ledger.incomplete and stays(driver)):
        return builder, NOTHING
    run = numbered_run(app, app.status.ledger.run)
    limits = app.status.ledger.limits_failures
    run = replace(run, fingerprint=driver.meta.labels.fingerprint, limits_failures=limits)
    plan = plan_run(manifest_of(as_started(app)), run, builder.policy.platform).value_or(None)
    if plan is None:
        return builder, NOTHING
    result = launch(app, builder.observed, driver, plan, now, has_lost_defaults(app))
    if isinstance(result, Decision):
        return builder, result
    if not isinstance(result, Launched):
        return RunEnd(Outcome.FAILED, result.reason)
    status = status_updates.with_objects(
        app.status, result.info, result.created, result.missing, now
    )
    events = status_updates.submission_warnings(
        each for each in result.warnings if each not in plan.warnings
    )
    delay = poll_delay(status.last_submission_attempt_time, now)
    wake = wait(delay, result.missing) if result.missing else AtRest()
    return builder.with_status(status), Decision((*events, *result.removals), wake)


def _submitted(
    builder: StatusBuilder, run: Run, requested: RequestedExecutors, driver: Pod
) -> Status:
    status = status_updates.attempted(builder.app, run, (), builder.policy, builder.now)
    status = status_updates.submitted(status, run, requested, driver)
    return replace(status, ledger=replace(status.ledger, first_tried=first_tried(builder.app, run)))
