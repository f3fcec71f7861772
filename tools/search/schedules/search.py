"""The search of every state of a schedule's scenario."""

from functools import partial

from tools.search.schedules.actions import actions
from tools.search.schedules.operator import Operator
from tools.search.schedules.properties import check_rest
from tools.search.schedules.world import Replica, Stored, World
from tools.search.search import explore


def search(scenario):
    """The first violation, with a shortest trace to it, or none."""
    operator = Operator(scenario)
    return explore(
        _first_world(operator), partial(actions, operator), partial(check_rest, operator)
    )


def _first_world(operator):
    """The schedule once it has its first `nextRun`."""
    scenario = operator.scenario
    world = World(scenario.budget, Stored(), (Replica(),) * scenario.operators)
    first = Replica(operator.first_point(world, 0))
    world = world._replace(replicas=(first, *world.replicas[1:]))
    while world.replicas[0].point:
        world = operator.perform(world, 0)
    return world._replace(schedule=world.schedule._replace(suspend=scenario.suspended))
