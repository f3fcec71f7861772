"""What a command shows while it waits for an application, and once that has ended."""

import re
from collections.abc import Iterable

from returns.result import Failure, Result, Success

from stoker.core.api.application import Application, state_of
from stoker.core.api.measured import Progress
from stoker.core.api.reports import without_error
from stoker.core.api.status import ACTIVE, PODS_READY, State, driver_container, executor_container
from stoker.core.application.failures.exits import failing_container
from stoker.core.application.policy import Policy, policy_for
from stoker.core.application.reports.other_manager import left_to_manager
from stoker.core.application.reports.queue_place import certain_place
from stoker.core.application.reports.stall_cures import stall_in
from stoker.core.application.reports.tasks import format_tasks, format_usual
from stoker.core.application.starting.edits import edit_restarts
from stoker.core.application.starting.ownership import owned_by
from stoker.core.application.status.status_updates import SPEC_VALID
from stoker.core.effects.observed import Observed
from stoker.core.kube.conditions import find_condition
from stoker.core.kube.pods import Pod

_SPARKS_OWN = re.compile(
    r'\d\d/\d\d/\d\d \S+ [A-Z]+ |\{"ts":|\s|$|Picked up |WARNING: |Using Spark\'s default|Setting '
)
_LINES_OF_A_FAILURE = 30
_NOTHING_READ = Observed()


def progress_line(app: Application, observed: Observed = _NOTHING_READ) -> str:
    """The state, with the error, its place in the queue, or how far the pods have come."""
    if is_superseded(app):
        return "waiting for the operator to take up an edit or a rerun"
    status = app.status
    ready = find_condition(status.conditions, PODS_READY)
    pods = ready.message if ready and not status.termination_time else None
    detail = status.application_state.error_message or pods or left_to_manager(app)
    if stall := stall_in(app):
        detail = f"stalled: {stall.message}"
    if place := certain_place(app, observed):
        detail = "; ".join(filter(None, (status.application_state.error_message, place.reason)))
    if detail and state_of(app) is State.FAILED and status.runs and status.runs[-1].cause:
        # The command ends with the cause, which has this error.
        detail = without_error(detail, status.runs[-1].cause.message)
    return f"{application_state(app)} ({detail})" if detail else application_state(app)


def beside_bar(progress: Progress) -> str:
    """The words beside a bar of tasks."""
    return "; ".join(filter(None, (format_tasks(progress), format_usual(progress.usual_seconds))))


def job_output(driver_log: str, failed: bool) -> list[str]:
    """What the job itself printed, without Spark's logging. After a failure, the log's end."""
    lines = driver_log.splitlines()
    if failed:
        return lines[-_LINES_OF_A_FAILURE:]
    return [line for line in lines if not _SPARKS_OWN.match(line)]


def application_state(app: Application) -> str:
    """The state, which is NEW until there is a status."""
    return state_of(app).value or "NEW"


def exit_code(app: Application) -> Result[int, str] | None:
    """What a command that waits for the application exits with; None while it must wait.

    A final state is an earlier run's for as long as an edit or a rerun has not been taken up.
    """
    code = {State.COMPLETED: 0, State.FAILED: 1}.get(state_of(app))
    if code is not None and not is_superseded(app):
        return Success(code)
    refused = find_condition(app.status.conditions, SPEC_VALID)
    current = app.status.observed_generation == app.meta.generation
    needs_a_run = not (app.suspend or state_of(app) in ACTIVE)
    return Failure(refused.message) if refused and current and needs_a_run else None


def is_superseded(app: Application) -> bool:
    """Whether the status is about a run that an edit or a rerun is to replace."""
    is_stokers = bool(app.status.ledger.format) and not app.other_manager
    return is_stokers and edit_restarts(app, policy_for(app, Policy()))


def log_source(
    app: Application, pods: Iterable[Pod], executor: int | None
) -> tuple[Pod, str] | None:
    """The current run's driver, or its executor of this ID, with the container to read."""
    own = owned_by(app, Observed(pods=tuple(pods)))
    if executor is None:
        driver, spark = own.driver, driver_container(app.status)
        return (driver, failing_container(driver, spark).name) if driver else None
    wanted = (pod for pod in own.executors if pod.meta.labels.executor_id == str(executor))
    return next(((pod, executor_container(app.status)) for pod in wanted), None)
