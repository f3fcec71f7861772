"""What must hold in a state where nothing more is bound to happen."""

from stoker.core.effects.steps import Read, ReadAll
from stoker.core.kube.conditions import find_condition
from tools.search.actions import describe
from tools.search.cluster import relist, tick
from tools.search.safety import FINISHED, Violation
from tools.search.world import UID, decoded_app, own_pods


def check_rest(operator, world):
    """The status must be the truth, and stay as it is."""
    if world.deleted:
        if any(pod.held for pod in operator.after_deletion(world)):
            raise Violation("the finalizer holds a pod of a deleted application")
        return
    app = decoded_app(operator.scenario, world.app)
    state, pods = app.status.application_state.state, own_pods(world)
    unadmitted = operator.scenario.queued and not state
    if any(pod.held and not pod.is_live() for pod in pods):
        raise Violation("the finalizer holds a pod whose run is over")
    if state in FINISHED:
        _check_finished(app, pods, world.things)
    elif app.suspend and (state == "SUSPENDED" or unadmitted):
        if pods or world.things:
            raise Violation("a pod or a Service lasts while it is suspended")
    elif state == "RUNNING" and not app.suspend:
        if operator.scenario.policy.run_deadline:
            raise Violation("a run outlasts its deadline")
        _check_running(operator.scenario, app, pods)
    else:
        raise Violation(f"it is stuck in {state or 'NEW'}")
    later = operator.begin(tick(relist(world)))
    while later.running:
        if not isinstance(later.running.step, Read | ReadAll):
            raise Violation(f"at rest, another pass would write: {describe(later.running.step)}")
        later = operator.perform(later)


def _check_finished(app, pods, things):
    if any(pod.is_live() for pod in pods):
        raise Violation("a live pod outlasts the run")
    if any(thing.owner == UID for thing in things):
        raise Violation("the UI Service outlasts the run")
    if {"PENDING", "RUNNING"} & set(app.status.executor_state.values()):
        raise Violation("the executor map shows a live executor after the run")
    if app.time_to_live is not None:
        raise Violation("the application outlasts its time to live")


def _check_running(scenario, app, pods):
    status = app.status
    drivers = [pod for pod in pods if not pod.executor_id]
    # Kubeflow's driver has no fingerprint, and no scenario edits its spec.
    running_specs = [(pod.phase, pod.fingerprint or app.fingerprint) for pod in drivers]
    if running_specs != [("Running", app.fingerprint)]:
        raise Violation("it rests in RUNNING without one running driver of the present spec")
    live = {pod.name: pod.phase.upper() for pod in pods if pod.executor_id and pod.is_live()}
    listed = live.items() & status.executor_state.items()
    if len(listed) < min(len(live), scenario.policy.executor_cap):
        raise Violation("the executor map has lost a live executor")
    running = list(live.values()).count("RUNNING")
    if (status.executors.running, status.executors.pending) != (running, len(live) - running):
        raise Violation("the executor counts are wrong")
    ready = find_condition(status.conditions, "PodsReady").status == "True"
    if ready != (running >= max(scenario.executors, 1)):
        raise Violation(f"PodsReady is {ready} with {running} executors running")
