"""A SparkApplication as decisions see it. The spec stays undecoded until it is submitted."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct, json
from msgspec.structs import replace
from returns.result import Result

from stoker.core.api.annotations import AFFECT_RENDERING, NEXT_SIZE, index_over
from stoker.core.api.defaults import NO_DEFAULTS, Defaults, from_stored, is_lost, with_defaults
from stoker.core.api.fingerprint import (
    fingerprint_of_text,
    is_too_large_to_decode,
    is_v1,
    is_v1_of_application,
)
from stoker.core.api.run_size import NextSize, with_size
from stoker.core.api.spec import OWN_MANAGER
from stoker.core.api.status import State, Status
from stoker.core.api.usage import with_sizes
from stoker.core.kube.custom_resources import Subject, decode_subject
from stoker.core.kube.decoding import Document, decode
from stoker.core.kube.kinds import APPLICATION, Json
from stoker.core.kube.problems import Invalid
from stoker.core.kube.remembering import LARGEST_REMEMBERED, cached


class RestartPolicy(Struct, frozen=True, kw_only=True, rename="camel"):
    """`spec.restartPolicy`."""

    type: Literal["Never", "OnFailure", "Always", ""] | None = None
    on_failure_retries: int | None = None
    on_failure_retry_interval: int | None = None
    on_submission_failure_retries: int | None = None
    on_submission_failure_retry_interval: int | None = None


class Application(Subject, frozen=True, kw_only=True):
    """One SparkApplication."""

    kind = APPLICATION
    status: Status
    fingerprint: str
    suspend: bool
    time_to_live: int | None
    restart: RestartPolicy
    other_manager: str = ""
    """`spec.managedBy`, if it names a controller other than this operator."""
    defaults: Defaults | None = None
    """What the namespace's SparkPolicies give it now. If None, the last run's defaults count."""


class Manifest(Struct, frozen=True):
    """The parts of a SparkApplication that decide its objects. `spec` is undecoded JSON."""

    name: str
    namespace: str
    uid: str
    labels: tuple[tuple[str, str], ...]
    spec: bytes
    annotations: tuple[tuple[str, str], ...] = ()
    """Only the annotations that affect rendering."""


ANY_MANIFEST = Manifest("job", "default", "", (), b"")
"""A placeholder, for code whose result does not depend on which application it is."""


class _Lifetime(Struct, frozen=True, rename="camel"):
    suspend: bool | None = None
    time_to_live_seconds: int | None = None
    restart_policy: RestartPolicy | None = None


class _Managed(Struct, frozen=True, rename="camel"):
    managed_by: str | None = None


def decode_application(document: Document) -> Result[Application, Invalid]:
    """An application from its JSON.

    This fails only if the metadata cannot be read. A faulty spec is reported later, in the
    application's status, when Stoker tries to submit it.
    """
    return decode_subject(_application, Status, document)


def _application(spec: bytes, **fields: Any) -> Application:
    read = _remembered if len(spec) <= LARGEST_REMEMBERED else _read
    spec, digest, lifetime, manager = read(spec)
    return Application(
        spec=spec,
        fingerprint=digest,
        suspend=bool(lifetime.suspend),
        time_to_live=lifetime.time_to_live_seconds,
        restart=lifetime.restart_policy or RestartPolicy(),
        other_manager="" if manager == OWN_MANAGER else manager,
        **fields,
    )


def _read(spec: bytes) -> tuple[bytes, str, _Lifetime, str]:
    # The manager is read apart, so that a fault in another field cannot hide it.
    manager = decode(spec, _Managed).value_or(_Managed()).managed_by or ""
    return spec, fingerprint_of_text(spec), decode(spec, _Lifetime).value_or(_Lifetime()), manager


# Every write of a status brings the same spec back, and a schedule's runs all have one spec.
_remembered = cached(_read, most=64)


def state_of(app: Application) -> State:
    return app.status.application_state.state


def defaults_of(app: Application) -> Defaults:
    return app.defaults or app.status.ledger.defaults or NO_DEFAULTS


def as_started(app: Application) -> Application:
    """The application with the defaults that its latest run started with."""
    if app.defaults is None:
        return app
    return replace(app, defaults=from_stored(app.status.ledger.defaults, app.defaults))


def has_lost_defaults(app: Application) -> bool:
    """Whether `as_started` has a redacted value, since no policy in force has the real one."""
    return is_lost(app.status.ledger.defaults, app.defaults or NO_DEFAULTS)


def with_default_restarts(app: Application) -> Application:
    """The application with what its defaults add to its restart policy."""
    defaults = defaults_of(app)
    if "restartPolicy" not in defaults.spec:
        return app
    found = decode(with_defaults(app.spec, defaults), _Lifetime).value_or(_Lifetime())
    return replace(app, restart=found.restart_policy or app.restart)


def time_to_live_of(app: Application) -> int | None:
    """The manifest's, or else the default that the latest run started with."""
    defaults = app.status.ledger.defaults
    if app.time_to_live is not None or defaults is None:
        return app.time_to_live
    return decode(defaults.spec, _Lifetime).value_or(_Lifetime()).time_to_live_seconds


def next_size_of(app: Application) -> NextSize | None:
    """What right-sizing has chosen, if that is for this application's next run and spec."""
    if NEXT_SIZE not in app.annotations:
        return None
    found = decode(app.annotations[NEXT_SIZE], NextSize).value_or(None)
    wanted = app.meta.uid, app.status.ledger.run + 1, app.fingerprint
    return found if found and (found.uid, found.run, found.resized.fingerprint) == wanted else None


def manifest_of(app: Application) -> Manifest:
    """What rendering needs of the application, at the size of its live run or else its next."""
    manifest, resized = manifest_as_asked(app), app.status.ledger.resized
    if resized is None and (chosen := next_size_of(app)):
        resized = chosen.resized
    if resized is None or resized.fingerprint != app.fingerprint:
        return manifest
    return replace(manifest, spec=with_size(manifest.spec, resized))


def manifest_as_asked(app: Application) -> Manifest:
    """The manifest before right-sizing, with its defaults and its memory as it has grown."""
    meta, grown = app.meta, app.status.ledger.grown
    applies = (
        grown and grown.fingerprint == app.fingerprint and not is_too_large_to_decode(app.spec)
    )
    spec = with_sizes(app.spec, grown) if grown and applies else app.spec
    spec = with_defaults(spec, defaults_of(app))
    notes = rendered_annotations(app.annotations, defaults_of(app))
    return Manifest(meta.name, meta.namespace, meta.uid, tuple(app.labels.items()), spec, notes)


def rendered_annotations(
    annotations: Mapping[str, str], defaults: Defaults = NO_DEFAULTS
) -> tuple[tuple[str, str], ...]:
    if defaults.annotations:
        annotations = index_over(defaults.annotations, annotations)
    return tuple([(key, annotations[key]) for key in AFFECT_RENDERING if key in annotations])


def has_fingerprint(app: Application, stored: str) -> bool:
    """Whether `stored`, of whichever version, is a fingerprint of the spec as it is now."""
    if is_v1(stored) and not is_too_large_to_decode(app.spec):
        return is_v1_of_application(stored, decode(app.spec, Json).value_or({}))
    return stored == app.fingerprint


def spec_of(app: Application) -> Json:
    spec: Json = json.decode(app.spec)
    return spec
