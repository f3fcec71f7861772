"""What must never happen. Each check judges one thing that the operator is about to do."""

from stoker.core.submission.run_ids import run_of
from tools.search.world import FOREIGN, NOW, UID, App, Pod, Version, decoded_app, own_pods

FINISHED = ("COMPLETED", "FAILED")


class Violation(Exception):
    """A property does not hold."""


def check_view(world, subject):
    """A pass begins on `subject`. Only the operator writes the status and the sizes."""
    if any(
        getattr(subject, each) != getattr(world.app, each) for each in ("status", "patch", "note")
    ):
        raise Violation("a pass sees the application older than the operator's last write")


def check_new_driver(scenario, world, submission):
    if any(not pod.executor_id and pod.is_live() for pod in own_pods(world)):
        raise Violation("two drivers are live")
    if any(pod.executor_id for pod in own_pods(world)):
        raise Violation("a run starts beside an earlier run's executor")
    recorded = decoded_app(scenario, world.app).status.ledger.run
    if submission in (_submission_id(scenario, number + 1) for number in range(recorded)):
        raise Violation("a run that the status records is submitted again")
    # Only a driver that the cluster takes away before it starts may go uncounted.
    unstarted = scenario.budget.disruptions or scenario.budget.collections
    skipped = submission != _submission_id(scenario, world.truth.drivers + 1) and not unstarted
    if skipped or submission in world.truth.started:
        raise Violation("two drivers share a submission ID")
    asked = scenario.restart == "Always" or world.budget.requests < scenario.budget.requests
    if world.truth.succeeded and not (asked or world.truth.overdue):
        raise Violation("a job that has succeeded runs again")
    if scenario.queued and not world.app.patch:
        raise Violation("a run starts whose sizes Kueue cannot read in the spec")


def check_memory(scenario, world, driver):
    """A Python driver's request is 1.4 times its heap, which is 1024 MiB at first."""
    policy = scenario.policy
    if policy.memory_growth == 1 or driver["metadata"]["name"] != f"driver-{world.app.edits}":
        return
    request = int(driver["spec"]["containers"][0]["resources"]["requests"]["memory"][:-2])
    due = min(1.4 * 1024 * policy.memory_growth**world.truth.ooms, policy.memory_ceiling)
    # A suspension may stop a run before the operator has seen its exit.
    unseen = scenario.budget.requests and request < due
    if abs(request - due) > 2 and not unseen:
        raise Violation(f"a driver gets {request} MiB after {world.truth.ooms} OOMs")


def check_deletion(scenario, world, found):
    """A pod, a ConfigMap or a Service is deleted."""
    if found == FOREIGN:
        raise Violation("a foreign pod is deleted")
    if _is_kubeflows_run_untouched(scenario, world):
        raise Violation(f"the takeover deletes {found.name}")
    stopping = decoded_app(scenario, world.app).status.ledger.stopped_at
    if isinstance(found, Pod) and not found.executor_id and found.is_live() and not stopping:
        raise Violation("a live driver is deleted, and no stop is recorded")


def check_expiry(scenario, world):
    """The application is deleted."""
    app = decoded_app(scenario, world.app)
    if app.status.application_state.state not in FINISHED:
        raise Violation("the application is deleted before it has finished")
    if app.status.ledger.fingerprint != app.fingerprint and not app.suspend:
        raise Violation("the application is deleted though an edit asks for another run")
    if (NOW - app.status.termination_time).total_seconds() < scenario.time_to_live:
        raise Violation("the application is deleted before its time is up")


def check_status(scenario, world, app):
    """The status of `app` is written."""
    old, new = (decoded_app(scenario, each).status for each in (world.app, app))
    state, truth = new.application_state.state, world.truth
    if scenario.queued:
        _check_queued(world, old, new)
    if state != "RUNNING" and _is_kubeflows_run_untouched(scenario, world):
        raise Violation(f"the takeover writes {state}")
    if 0 < scenario.policy.executor_cap < len(new.executor_state):
        raise Violation("the executor map exceeds its cap")
    if new.ledger.run > truth.allowance:
        raise Violation(f"run {new.ledger.run} exceeds the retry budgets")
    if new.ledger.run < old.ledger.run:
        raise Violation("the run number falls")
    if any("did not start" in run.reason and run.number not in truth.overdue for run in new.runs):
        raise Violation("a driver that started in time is failed for the start deadline")
    if any("run-deadline" in run.reason and run.number not in truth.overdue for run in new.runs):
        raise Violation("a run that ended in time is failed for the run deadline")
    if any(_is_lost_success(scenario, truth, run) for run in new.runs):
        raise Violation("a run that succeeded is recorded as a failure")
    if state == old.application_state.state:
        return
    if state == "SUSPENDED" and own_pods(world):
        raise Violation("SUSPENDED is written while a pod exists")
    if state == "COMPLETED" and not truth.succeeded:
        raise Violation("COMPLETED is written though no driver succeeded")
    timed_out = new.runs and new.runs[-1].outcome == "NotReady"
    if state == "FAILED" and not timed_out and truth.failures <= scenario.retries:
        raise Violation("FAILED is written with retries left")


def _is_lost_success(scenario, truth, run):
    failed = run.outcome in ("Failed", "Disrupted") and run.number not in truth.overdue
    return failed and _submission_id(scenario, run.number) in truth.succeeded


def _check_queued(world, old, new):
    if not world.truth.drivers:
        raise Violation("a queued application gets a status before it has a driver")
    if any(run.outcome == "NotReady" for run in new.runs):
        raise Violation("a queued application is requeued behind Kueue's back")
    was = old.application_state.state
    if was in FINISHED and new.application_state.state != was:
        raise Violation("a finished application runs again on quota that Kueue has freed")


def _is_kubeflows_run_untouched(scenario, world):
    """Whether neither the user nor the driver has given a reason to end it."""
    left, given = world.budget, scenario.budget
    return scenario.taken_over and (left.requests, left.exits) == (given.requests, given.exits)


def _submission_id(scenario, number):
    # A takeover mixes in the version at which it found the application.
    salt = Version(App()).meta.resource_version if scenario.taken_over else ""
    return run_of(UID + salt, number, "").submission_id
