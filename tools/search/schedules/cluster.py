"""The model's API server: what each call of the schedule's pass does, and its response."""

from msgspec import json

from stoker.core.effects.steps import Create, Delete, Patch, ReadAll, WriteStatus
from tools.search.safety import Violation
from tools.search.schedules.properties import check_deletion
from tools.search.schedules.world import (
    Run,
    clock_on,
    run_json,
    schedule_json,
    version_of,
    with_end,
    with_run,
)


def call(scenario, world, version, step):
    """The world after the step, the code and the body. `version` is the schedule's in the pass."""
    if isinstance(step, WriteStatus):
        if version != version_of(world.schedule):
            return world, 409, b""
        stored = world.schedule._replace(status=json.encode(step.status, order="sorted"))
        return world._replace(schedule=stored), 200, schedule_json(scenario, stored)
    if isinstance(step, ReadAll):
        return world, 200, b'{"items": [%s]}' % b",".join(map(run_json, sorted(world.runs)))
    run = next((run for run in world.runs if run.name == step.name), None)
    match step:
        case Create() if run:
            return world, 409, b'{"reason": "AlreadyExists"}'
        case Create():
            world, run = create(world, step.name, step.body)
            return world, 201, run_json(run)
        case Patch() | Delete() if run is None:
            return world, 404, b'{"reason": "NotFound"}'
        case Patch():
            metadata = step.patch["metadata"]
            if metadata.get("resourceVersion") not in (None, version_of(run)):
                return world, 409, b""
            notes = dict(run.notes) | metadata["annotations"]
            kept = tuple(sorted(each for each in notes.items() if each[1] is not None))
            return with_run(world, run, run._replace(notes=kept)), 200, b""
        case Delete():
            if step.uid != run.uid or step.resource_version not in (None, version_of(run)):
                return world, 409, b""
            check_deletion(scenario, world, run)
            return with_run(with_end(world, run, "replaced"), run, None), 200, b""
    raise Violation(f"the model has no answer to {step}")


def create(world, name, body):
    """The world with this run in it, and the run."""
    notes = tuple(sorted(body["metadata"]["annotations"].items()))
    run = Run(name, f"{name}#{world.created.count(name)}", notes, clock_on(world.day))
    world = world._replace(created=tuple(sorted((*world.created, name))))
    return with_run(world, None, run), run
