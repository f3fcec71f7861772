"""Objects that Velero is still restoring.

Velero creates an object without its status and, if it was asked to, writes the status in a second
call. It gives that call up on a conflict, so nobody else may write to the object in between.
"""

from collections.abc import Mapping
from datetime import datetime

from stoker.core.kube import labels
from stoker.core.kube.objects import Meta
from stoker.core.kube.times import seconds_between

RESTORE_SECONDS = 60
"""How long Velero is given to write the status, from the object's creation."""

RESTORE_LABELS = (labels.RESTORE_NAME, "velero.io/backup-name")
"""The labels that Velero adds to what it restores. A new object must not inherit them."""


def seconds_left_for_restore(meta: Meta, all_labels: Mapping[str, str], now: datetime) -> float:
    """How much longer to leave alone an object that has no status. 0 if it was not restored."""
    if labels.RESTORE_NAME not in all_labels or meta.creation_timestamp is None:
        return 0
    return max(RESTORE_SECONDS - seconds_between(meta.creation_timestamp, now), 0)
