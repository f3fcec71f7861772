"""Telling a user's edit from every other change to the spec."""

from stoker.core.api.application import Application, state_of
from stoker.core.api.status import FINISHED, State
from stoker.core.application import kueue
from stoker.core.application.policy import RERUN, Policy

# In these states the next submission takes whatever the spec is by then.
_UNSUBMITTED = (State.NEW, State.INVALIDATING, State.SUSPENDING, State.SUSPENDED, State.RESUMING)


def edit_restarts(app: Application, policy: Policy) -> bool:
    """Whether there is an edit, and a run for it to replace or repeat."""
    state = state_of(app)
    settled = state in FINISHED and not policy.edits_rerun_finished
    return is_edited(app) and not (app.suspend or state in _UNSUBMITTED or settled)


def is_edited(app: Application) -> bool:
    """Whether the user has changed the spec, or asked for a rerun, since the last submission."""
    ledger = app.status.ledger
    changed = ledger.fingerprint != app.fingerprint and not kueue.only_filled(app)
    return changed or app.annotations.get(RERUN, ledger.rerun_token) != ledger.rerun_token
