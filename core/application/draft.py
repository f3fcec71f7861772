"""The working values of one decision, and how a move becomes steps."""

from datetime import datetime

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from stoker.core.api.application import Application
from stoker.core.api.status import State, Status
from stoker.core.application.events import announce
from stoker.core.application.ownership import Owned, owned_by
from stoker.core.application.policy import Policy
from stoker.core.application.status_updates import ANNOTATIONS_VALID, WAITING, noting
from stoker.core.effects.observed import Observed
from stoker.core.effects.steps import (
    AtRest,
    Create,
    Decision,
    Read,
    ReadAll,
    RecordEvent,
    Step,
    Wait,
    Wake,
    WriteStatus,
)
from stoker.core.kube.conditions import Finding
from stoker.core.kube.problems import Invalid


class Case(Struct, frozen=True):
    """The inputs of a decision. `app.status` includes the changes that it has made so far."""

    app: Application
    observed: Observed
    policy: Policy
    now: datetime
    own: Owned


class Move(Struct, frozen=True):
    """A status to record, and then steps to take. A status of None records nothing yet."""

    status: Status | None
    steps: tuple[Step, ...] = ()
    wake: Wake = AtRest()


def case_of(app: Application, observed: Observed, policy: Policy, now: datetime) -> Case:
    """The case, with the observed objects sorted by ownership."""
    return Case(app, observed, policy, now, owned_by(app, observed))


def having(case: Case, status: Status) -> Case:
    """The same case, further along."""
    return replace(case, app=replace(case.app, status=status))


def proceeding(case: Case, decision: Decision) -> Move:
    """Carry out part of a decision that nothing holds up."""
    return Move(noting(case.app.status, WAITING, None, case.now), decision.steps, decision.wake)


def doing(case: Case, decision: Decision) -> Move:
    """Carry out part of a decision. If it must then wait, the `Waiting` condition says on what."""
    status, steps, wake = case.app.status, decision.steps, decision.wake
    reads = [step for step in steps if isinstance(step, Read | ReadAll)]
    if reads and len(reads) == len(steps):
        # The answers may change the decision, so nothing is recorded before they come.
        return Move(None, steps, wake)
    if reads or any(isinstance(step, Create) for step in steps):
        return Move(status, steps, wake)
    finding = Finding(True, "Waiting", wake.reason) if isinstance(wake, Wait) else None
    if finding and status.application_state.state is State.NEW:
        return Move(None, (*steps, RecordEvent("Normal", "Waiting", finding.message)), wake)
    return Move(noting(status, WAITING, finding, case.now), steps, wake)


def decision_of(move: Move, stored: Status, case: Case) -> Decision:
    """The move as steps, writing the status first if it differs from the `stored` one.

    An application that is still new gets no status: clients take one to mean that a pod exists.
    """
    status = move.status
    if status is None or status.application_state.state is State.NEW:
        return Decision(move.steps, move.wake)
    problems = case.policy.problems
    finding = Finding(False, "InvalidAnnotation", f"{Invalid(problems)}") if problems else None
    status = noting(status, ANNOTATIONS_VALID, finding, case.now)
    status = replace(status, observed_generation=case.app.meta.generation)
    if status == stored:
        return Decision(move.steps, move.wake)
    write = WriteStatus(to_builtins(status))
    return Decision((write, *announce(case.app.status, status), *move.steps), move.wake)
