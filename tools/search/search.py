"""Breadth-first search of every state of a scenario, for safety and then for a way to rest."""

import gc
from array import array
from functools import partial
from typing import NamedTuple

from tools.search.actions import actions, describe
from tools.search.at_rest import check_rest
from tools.search.beginnings import first_world
from tools.search.operator import Operator
from tools.search.safety import Violation


class Finding(NamedTuple):
    states: int
    violation: str = ""
    trace: tuple[str, ...] = ()

    def __str__(self):
        steps = (f"  {number:3}. {step}" for number, step in enumerate(self.trace, 1))
        return "\n".join([f"{self.states:,} states: {self.violation or 'no violation'}", *steps])


def search(scenario):
    """The first violation in an application's scenario, with a shortest trace to it, or none."""
    operator = Operator(scenario)
    return explore(
        first_world(scenario), partial(actions, operator), partial(check_rest, operator), _doing
    )


def _doing(world):
    return f" (next: {describe(world.running.step)})" if world.running else ""


def explore(first, actions_in, check_at_rest, note=lambda world: ""):
    """Visit every state that follows from `first`. `note` adds to a violation found in a state."""
    # Every state is kept, so the collector would take a quarter of the time and free nothing.
    gc.disable()
    try:
        return _explore(first, actions_in, check_at_rest, note)
    finally:
        gc.enable()


def _explore(first, actions_in, check_at_rest, note):
    worlds = [first]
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
            for action, following, bound in actions_in(world):
                target = numbers.setdefault(following, len(worlds))
                if target == len(worlds):
                    worlds.append(following)
                    parents.append((number, action))
                if bound:
                    sources.append(number)
                    targets.append(target)
            if edges == len(sources):
                check_at_rest(world)
                resting.append(number)
        except Violation as violation:
            return finding(number, f"{violation}{note(world)}")
    restless = set(range(len(worlds))) - _reaching(resting, sources, targets)
    if restless:
        return finding(min(restless), "what is bound to happen cannot bring it to rest")
    return Finding(len(worlds))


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
