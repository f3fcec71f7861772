"""Telling a user's edit from every other change to the spec."""

from msgspec.structs import replace

from stoker.core.api.annotations import RERUN
from stoker.core.api.application import Application, has_fingerprint, state_of
from stoker.core.api.fingerprint import is_comparable, is_v1
from stoker.core.api.status import FINISHED, State, Status
from stoker.core.application import kueue
from stoker.core.application.policy import Policy
from stoker.core.application.status_updates import SPEC_VALID
from stoker.core.kube.conditions import find_condition

# In these states the next submission takes whatever the spec is by then.
_UNSUBMITTED = (State.NEW, State.INVALIDATING, State.SUSPENDING, State.SUSPENDED, State.RESUMING)


def edit_restarts(app: Application, policy: Policy) -> bool:
    """Whether there is an edit, and a run for it to replace or repeat."""
    state = state_of(app)
    settled = state in FINISHED and not policy.edits_rerun_finished
    return not (app.suspend or state in _UNSUBMITTED or settled) and is_edited(app)


def is_edited(app: Application) -> bool:
    """Whether the user has changed the spec, or asked for a rerun, since the last submission."""
    token = app.status.ledger.rerun_token
    return _is_changed(app) or app.annotations.get(RERUN, token) != token


def with_current_fingerprint(app: Application) -> Status:
    """The status with a fingerprint of this version, unless the old one still tells of an edit."""
    status = app.status
    stored = status.ledger.fingerprint
    if is_comparable(stored) and (not is_v1(stored) or (_is_changed(app) and not _was_pruned(app))):
        return status
    return replace(status, ledger=replace(status.ledger, fingerprint=app.fingerprint))


def _is_changed(app: Application) -> bool:
    return not (has_fingerprint(app, app.status.ledger.fingerprint) or kueue.only_filled(app))


def _was_pruned(app: Application) -> bool:
    """Whether a changed spec is the one that was last decided on, less keys that a CRD drops.

    An edit raises the generation. It is observed and yet not applied only while it is invalid, or
    while a finished application is suspended.
    """
    held = find_condition(app.status.conditions, SPEC_VALID) or app.suspend
    return app.meta.generation == app.status.observed_generation and not held
