"""Breadth-first search of every state of a scenario, for safety and then for liveness."""

from array import array
from typing import NamedTuple

from stoker.core.effects.steps import Read, ReadAll
from stoker.core.kube.conditions import find_condition
from tools.search.actions import actions, describe, runs_per_budget
from tools.search.cluster import Violation, own_pods, relist, tick
from tools.search.operator import Operator
from tools.search.world import UID, Truth, World, decoded_app


class Finding(NamedTuple):
    states: int
    violation: str = ""
    trace: tuple[str, ...] = ()

    def __str__(self):
        steps = (f"  {number:3}. {step}" for number, step in enumerate(self.trace, 1))
        return "\n".join([f"{self.states:,} states: {self.violation or 'no violation'}", *steps])


def search(scenario):
    """The first violation, with a shortest trace to it, or none."""
    operator = Operator(scenario)
    worlds = [World(scenario.budget, Truth(runs_per_budget(scenario)))]
    numbers, parents = {worlds[0]: 0}, [(0, "")]
    sources, targets, resting = array("L"), array("L"), []

    def finding(number, violation):
        trace = []
        while number:
            number, action = parents[number]
            trace.append(describe(action))
        return Finding(len(worlds), violation, tuple(reversed(trace)))

    for number, world in enumerate(worlds):
        edges = len(sources)
        try:
            for action, following, bound in actions(operator, world):
                target = numbers.setdefault(following, len(worlds))
                if target == len(worlds):
                    worlds.append(following)
                    parents.append((number, action))
                if bound:
                    sources.append(number)
                    targets.append(target)
            if edges == len(sources):
                _check_rest(operator, world)
                resting.append(number)
        except Violation as violation:
            doing = f" (next: {describe(world.running.steps[0])})" if world.running else ""
            return finding(number, f"{violation}{doing}")
    restless = set(range(len(worlds))) - _reaching(resting, sources, targets)
    return finding(min(restless), "it never comes to rest") if restless else Finding(len(worlds))


def _reaching(goals, sources, targets):
    """The states from which what is bound to happen leads to a goal."""
    earlier = {}
    for source, target in zip(sources, targets, strict=True):
        earlier.setdefault(target, []).append(source)
    reached, frontier = set(goals), list(goals)
    while frontier:
        for source in earlier.get(frontier.pop(), ()):
            if source not in reached:
                reached.add(source)
                frontier.append(source)
    return reached


def _check_rest(operator, world):
    """Nothing more is bound to happen, so the status must be the truth, and stay as it is."""
    app = decoded_app(operator.scenario, world.app)
    state, pods = app.status.application_state.state, own_pods(world)
    if state in ("COMPLETED", "FAILED"):
        if any(pod.is_live() for pod in pods) or any(t.owner == UID for t in world.things):
            raise Violation(f"it rests in {state} with a live pod or its UI Service")
    elif state == "SUSPENDED" and app.suspend:
        if pods or world.things:
            raise Violation("a pod or a Service lasts while it is SUSPENDED")
    elif state == "RUNNING" and not app.suspend:
        _check_running(operator.scenario, app, pods)
    else:
        raise Violation(f"it is stuck in {state or 'NEW'}")
    later = operator.begin(tick(relist(world)))
    while later.running:
        if not isinstance(later.running.steps[0], Read | ReadAll):
            raise Violation(
                f"at rest, another pass would write: {describe(later.running.steps[0])}"
            )
        later = operator.perform(later)


def _check_running(scenario, app, pods):
    status = app.status
    drivers = [pod for pod in pods if not pod.executor_id]
    if [(pod.phase, pod.fingerprint) for pod in drivers] != [("Running", app.fingerprint)]:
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
