"""Telling a user's edit from every other change to the spec."""

from stoker.core.api.application import Application, manifest_of, spec_of
from stoker.core.api.fingerprint import fingerprint
from stoker.core.application.policy import RERUN, Policy
from stoker.core.effects.steps import PatchSelf
from stoker.core.submission.sizing import missing_sizes

FILLED = "stoker.dev/filled"
"""The fingerprints before and after Stoker filled in sizes, written in the same patch."""


def is_edited(app: Application) -> bool:
    """Whether the user has changed the spec, or asked for a rerun, since the last submission."""
    ledger = app.status.ledger
    only_filled = app.annotations.get(FILLED) == f"{ledger.fingerprint} {app.fingerprint}"
    changed = ledger.fingerprint != app.fingerprint and not only_filled
    return changed or app.annotations.get(RERUN, ledger.rerun_token) != ledger.rerun_token


def fill_sizes(app: Application, policy: Policy) -> PatchSelf | None:
    """The patch that puts default sizes in the stored spec, for a queue that reads them there."""
    sizes = missing_sizes(manifest_of(app), policy.platform) if policy.sizes_in_spec else None
    if not sizes:
        return None
    spec = spec_of(app)
    filled = spec | {role: (spec.get(role) or {}) | fields for role, fields in sizes.items()}
    note = {FILLED: f"{app.fingerprint} {fingerprint(filled)}"}
    return PatchSelf({"metadata": {"annotations": note}, "spec": sizes})
