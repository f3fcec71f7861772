"""What changes for an application that names a Kueue queue. docs/guides/kueue.md lists it too.

Two more rules are in the rendering layer, in `submission/conf.py`: pods do not inherit Kueue's
labels, and the 0 that Kueue writes for `instances` means that it is not set.
"""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from stoker.core.api.annotations import FILLED
from stoker.core.api.application import (
    Application,
    Manifest,
    has_fingerprint,
    manifest_as_asked,
    spec_of,
    state_of,
)
from stoker.core.api.defaults import NO_DEFAULTS
from stoker.core.api.fingerprint import fingerprint
from stoker.core.api.platform import Platform
from stoker.core.api.status import FINISHED, RequestedExecutors, State
from stoker.core.effects.steps import PatchSelf
from stoker.core.kube import labels
from stoker.core.kube.kinds import Json
from stoker.core.submission.conf import conf_of, roles_of
from stoker.core.submission.shapes import readable_spec
from stoker.core.submission.sizing import count_in, initial_executors
from stoker.core.submission.spark.resources import normalized_memory
from stoker.core.submission.spark.settings import HEAP

QUEUE = labels.KUEUE_PREFIX + "queue-name"

POLICY: Mapping[str, Any] = {
    # Kueue has its own readiness timeout and requeues through `spec.suspend`.
    "pods_ready_timeout": 0,
    # Airflow takes any state but SUBMITTED or FAILED to mean that the driver exists.
    "silent_until_admitted": True,
    # Kueue sizes quota from the stored spec, and has freed that of a finished application.
    "sizes_in_spec": True,
    "edits_rerun_finished": False,
    "memory_growth": 1,
    "executors_counted_in_map": True,
    # Kueue takes SUBMISSION_FAILED as final.
    "state_after_refusal": State.PENDING_RERUN,
}
"""The fields of a Policy that Kueue needs, whatever the flags and annotations say."""


def queue_of(app: Application) -> str:
    """The application's queue; empty if Kueue does not manage it."""
    return app.labels.get(QUEUE, "")


def awaits_admission(app: Application) -> bool:
    """Whether it is Kueue that holds the application back."""
    return bool(queue_of(app)) and app.suspend and state_of(app) not in FINISHED


def objection_to_suspend_or_resume(app: Application) -> str:
    """Why a user must not change `spec.suspend`; empty if they may."""
    objection = "Kueue decides when it runs; set spec.active on its Workload instead"
    return objection if queue_of(app) else ""


def objection_to_rerun(app: Application) -> str:
    """Why the application cannot be run again; empty if it can."""
    released = queue_of(app) and state_of(app) in FINISHED
    return "Kueue has released its quota; delete it and submit it again" if released else ""


def growth_warnings(factor: float) -> tuple[str, ...]:
    """Warns that memory growth is off: larger pods would exceed the quota that Kueue granted."""
    refused = "stoker.dev/memory-growth is refused, since Kueue sizes the quota from the spec"
    return (refused,) if factor > 1 else ()


def cap_warnings(requested: RequestedExecutors, cap: int) -> tuple[str, ...]:
    """Warns if `executorState` is capped too low: Kueue counts ready executors in that map."""
    if not 0 < cap < requested.most:
        return ()
    return (
        f"{requested.most} executors are requested but executorState lists at most {cap}, so a "
        "client that counts them there never sees them all; raise --max-tracked-executor-per-app",
    )


def fill_sizes(app: Application, platform: Platform) -> PatchSelf | None:
    """The patch that puts default sizes in the stored spec, where Kueue reads them."""
    sizes = missing_sizes(
        manifest_as_asked(app), platform, manifest_as_asked(replace(app, defaults=NO_DEFAULTS))
    )
    if not sizes:
        return None
    spec = spec_of(app)
    filled = spec | {role: (spec.get(role) or {}) | fields for role, fields in sizes.items()}
    # Prefer the ledger's fingerprint if it still matches, since it may be in an older format.
    recorded = app.status.ledger.fingerprint
    before = recorded if has_fingerprint(app, recorded) else app.fingerprint
    note = {FILLED: f"{before} {fingerprint(filled)}"}
    return PatchSelf({"metadata": {"annotations": note}, "spec": sizes})


def only_filled(app: Application) -> bool:
    """Whether `fill_sizes` accounts for the whole change since the last submission."""
    match FILLED in app.annotations and app.annotations[FILLED].split():
        case [before, after]:
            return before == app.status.ledger.fingerprint and has_fingerprint(app, after)
    return False


def missing_sizes(manifest: Manifest, platform: Platform, stored: Manifest | None = None) -> Json:
    """A merge patch for the spec, with the effective value of each size that it leaves out.

    `stored` is the manifest without its SparkPolicies' defaults, which Kueue cannot see.
    """
    whole, spec = readable_spec(manifest), readable_spec(stored or manifest)
    if whole is None or spec is None:
        return {}
    conf = conf_of(manifest, whole, platform)
    patch: Json = {}
    for role, pod in roles_of(spec):
        key = f"spark.{role}.memory"
        sizes = {
            "cores": not pod.cores and count_in(conf, f"spark.{role}.cores"),
            "memory": not pod.memory and HEAP.accepts(conf[key]) and normalized_memory(conf)[key],
            "instances": role == "executor"
            and not spec.executor.instances
            and initial_executors(conf),
        }
        if fields := {name: size for name, size in sizes.items() if size}:
            patch[role] = fields
    return patch
