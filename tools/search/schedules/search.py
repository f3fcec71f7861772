"""Breadth-first search of every state of a schedule's scenario."""

import gc
from collections import defaultdict

from tools.search.schedules.actions import actions
from tools.search.schedules.operator import Operator
from tools.search.schedules.properties import check_rest
from tools.search.schedules.world import Replica, Stored, Violation, World
from tools.search.search import Finding


def search(scenario):
    """The first violation, with a shortest trace to it, or none."""
    # Every state is kept, so the collector would only cost time.
    gc.disable()
    try:
        return _search(scenario)
    finally:
        gc.enable()


def _search(scenario):
    operator = Operator(scenario)
    worlds = [_first_world(operator)]
    numbers, parents = {worlds[0]: 0}, [(0, "")]
    leads_to, resting = defaultdict(list), []

    def finding(number, violation):
        trace = []
        while number:
            number, action = parents[number]
            trace.append(action)
        return Finding(len(worlds), violation, tuple(reversed(trace)))

    for number, world in enumerate(worlds):
        at_rest = True
        try:
            for action, following, is_bound in actions(operator, world):
                target = numbers.setdefault(following, len(worlds))
                if target == len(worlds):
                    worlds.append(following)
                    parents.append((number, action))
                if is_bound:
                    at_rest = False
                    leads_to[target].append(number)
            if at_rest:
                check_rest(operator, world)
                resting.append(number)
        except Violation as violation:
            return finding(number, str(violation))
    restless = set(range(len(worlds))).difference(resting)
    for number in resting:
        earlier = restless.intersection(leads_to[number])
        restless -= earlier
        resting += earlier
    if restless:
        return finding(min(restless), "what is bound to happen cannot bring it to rest")
    return Finding(len(worlds))


def _first_world(operator):
    """The schedule once it has its first `nextRun`."""
    scenario = operator.scenario
    world = World(scenario.budget, Stored(), (Replica(),) * scenario.operators)
    first = Replica(operator.first_point(world, 0))
    world = world._replace(replicas=(first, *world.replicas[1:]))
    while world.replicas[0].point:
        world = operator.perform(world, 0)
    return world._replace(schedule=world.schedule._replace(suspend=scenario.suspended))
