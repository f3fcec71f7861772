"""How a run waits for its schedule's status.

Creating a run and writing the schedule's status are two calls, and anything can happen between
them. So a run carries the annotation `stoker.dev/unrecorded`, which goes through three stages:

- `start`: the run is held, and gets no driver. If it is deleted now, nothing has run and it can
  be created again. The schedule records the run's UID and its tick, and then moves it on.
- `end`: the run goes ahead, but its time to live does not delete it. The schedule records how it
  ended, and then removes the annotation.
- absent: the schedule needs nothing more from the run.

This is not a finalizer: a person can always delete a run, and a run that no schedule owns any
more is not held at all.
"""

from collections.abc import Callable

from msgspec.structs import replace

from stoker.core.api.annotations import UNRECORDED
from stoker.core.api.application import Application, state_of
from stoker.core.effects.observed import Observed, refusal_of, was_performed
from stoker.core.effects.steps import LONGEST_WAIT, Decision, Delete, Patch, wait
from stoker.core.kube.kinds import APPLICATION, SCHEDULE, Json

START = "start"
END = "end"


def unrecorded(run: Application) -> str | None:
    """`START` or `END` if the run waits for its schedule to record that."""
    owned = any(owner.kind == SCHEDULE.kind for owner in run.meta.owner_references)
    stage = run.annotations.get(UNRECORDED) if owned else None
    # Kubeflow and 0.1.0 know nothing of holds, and start a run that says `start`.
    return END if stage == START and state_of(run) else stage


def with_holds(app: Application, decide: Callable[[], Decision]) -> Decision:
    """The application's own decision, less what must wait for its schedule."""
    if unrecorded(app) == START:
        reason = "its schedule has not let it start yet; `stoker explain` on the schedule says why"
        return Decision((), wait(LONGEST_WAIT, reason))
    decision = decide()
    if unrecorded(app) != END:
        return decision
    steps = tuple(
        step for step in decision.steps if not (type(step) is Delete and step.kind == APPLICATION)
    )
    if steps == decision.steps:
        return decision
    reason = "its time to live has ended, but its schedule has not recorded its end yet"
    return Decision(steps, wait(LONGEST_WAIT, reason))


def annotate(run: Application, notes: Json) -> Patch:
    """The step that changes the run's annotations, unless the run has changed meanwhile."""
    metadata = {"resourceVersion": run.meta.resource_version, "annotations": notes}
    return Patch(APPLICATION, run.meta.name, {"metadata": metadata}, strategic=False)


def lifting(run: Application) -> Patch:
    """The step that tells the run that its end is recorded."""
    return annotate(run, {UNRECORDED: None})


def after_own_steps(runs: list[Application], observed: Observed) -> list[Application]:
    """The runs as this pass has left them, since a pass does not read the response to a patch.

    A pass patches a run once at most, and after that the run waits for nothing from this pass.
    """
    left = []
    for run in runs:
        refusal = refusal_of(observed, lifting(run))
        if was_performed(observed, removal(run)) or (refusal and refusal.code == 404):
            continue
        notes = {key: text for key, text in run.annotations.items() if key != UNRECORDED}
        left.append(
            replace(run, annotations=notes) if was_performed(observed, lifting(run)) else run
        )
    return left


def removal(run: Application) -> Delete:
    """The step that deletes the run, whatever state it is in by then."""
    return Delete(APPLICATION, run.meta.name, run.meta.uid)
