"""What `stoker submit --update` changes in an application or a schedule, and what follows.

The command says the whole job again, so what it no longer says is removed. What others have put on
the object stays: its status and history, its suspension, its labels, and other tools' annotations.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from msgspec import Struct
from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from stoker.core.api.annotations import FILLED, OF_PODS
from stoker.core.api.application import Application, decode_application, state_of
from stoker.core.api.fingerprint import fingerprint
from stoker.core.api.status import FINISHED, State
from stoker.core.application import kueue
from stoker.core.application.policy import ANNOTATED
from stoker.core.application.reports.progress import is_superseded
from stoker.core.application.reports.spec_fields import leaves
from stoker.core.kube.custom_resources import Subject
from stoker.core.kube.decoding import decode
from stoker.core.kube.kinds import SCHEDULE, Json
from stoker.core.kube.objects import Resource, is_owned_by, is_terminating
from stoker.core.reports.preview import kind_of
from stoker.core.reports.submitting import job_spec, metadata_of, with_metadata
from stoker.core.reports.user_actions import rerun
from stoker.core.submission.shipping.config_map import shipped_in
from stoker.core.submission.spark.features import SHIPPED_DIR

_SAID_AGAIN = frozenset((*ANNOTATED, *OF_PODS))
"""The annotations that are part of what the command says."""
_HAS_NO_FLAG = ("concurrencyPolicy", "successfulRunHistoryLimit", "failedRunHistoryLimit")


class Update(Struct, frozen=True):
    body: Json | None
    """What to store. None if nothing has changed."""
    lines: tuple[str, ...]
    """What to tell the user, each after the object's name."""


def replacement(existing: Json, wanted: Json, from_flags: bool) -> Result[Json, str]:
    """The existing object as the command wants it. Flags may also be for a schedule."""
    old, new = metadata_of(existing), metadata_of(wanted)
    if old.get("deletionTimestamp"):
        return Failure("it is being deleted")
    image = (job_spec(existing) or {}).get("image")
    if from_flags and image and not job_spec(wanted).get("image"):
        return Failure(f"it would lose its image; give --image {image} and its other flags again")
    kept = {key: text for key, text in _annotations(existing).items() if key not in _SAID_AGAIN}

    def replaced(spec: Json) -> Json:
        is_stale = FILLED in kept and fingerprint(spec) != fingerprint(existing["spec"])
        notes = {key: text for key, text in kept.items() if not (is_stale and key == FILLED)}
        return with_metadata(
            existing | {"spec": spec},
            labels=(old.get("labels") or {}) | (new.get("labels") or {}),
            annotations=notes | _annotations(wanted),
        )

    return _spec(existing, wanted, from_flags).map(replaced)


def _spec(existing: Json, wanted: Json, from_flags: bool) -> Result[Json, str]:
    old: Json = existing.get("spec") or {}
    new: Json = wanted["spec"]
    suspension = {field: value for field, value in old.items() if field == "suspend"}
    if kind_of(existing) == SCHEDULE and from_flags:
        given = new if kind_of(wanted) == SCHEDULE else {"template": new}
        return Success(old | {k: v for k, v in given.items() if k not in _HAS_NO_FLAG})
    if kind_of(existing) == SCHEDULE or kueue.QUEUE not in (
        metadata_of(existing).get("labels") or {}
    ):
        return Success(suspension | new)
    # Stoker has filled in sizes for Kueue, and Kueue places the pods of a job that it admits.
    as_written, _, filled = _annotations(existing).get(FILLED, "").partition(" ")
    is_edited = old.get("suspend") and fingerprint(old) != filled
    if fingerprint(new) in (fingerprint(old), "" if is_edited else as_written):
        return Success(old | {k: v for k, v in new.items() if k == "timeToLiveSeconds"})
    if old.get("suspend"):
        return Success(new | suspension)
    return Failure("Kueue has admitted it with another spec; delete it and submit it again")


def update_of(existing: Json, accepted: Json, has_new_config: bool, now: datetime) -> Update:
    """`accepted` is the replacement as the API server would store it, with its defaults.

    `has_new_config` says that a ConfigMap which the job mounts has been replaced.
    """
    is_same = _said(existing) == _said(accepted)
    removed = ", ".join(_removed(_said(existing), _said(accepted), ""))
    losses = (f"no longer has {removed}",) if removed else ()
    if kind_of(existing) == SCHEDULE:
        outcome = "updated; runs that have started keep their own code and settings"
        return Update(None, ("unchanged",)) if is_same else Update(accepted, (*losses, outcome))
    app = decode_application(accepted).unwrap()
    before, after = ([*map(_annotations(each).get, OF_PODS)] for each in (existing, accepted))
    # The operator takes only a change of the spec for an edit.
    if (has_new_config or before != after) and state_of(app) is not State.NEW:
        request = _annotations(rerun(app, now).value_or({}))
        accepted = with_metadata(accepted, annotations=_annotations(accepted) | request)
        app, is_same = decode_application(accepted).unwrap(), is_same and not request
    if not is_same:
        return Update(accepted, (*losses, f"updated; {_what_follows(app)}"))
    can_rerun = state_of(app) in FINISHED and is_successful(rerun(app, now))
    again = f"; it is {state_of(app)}, and `stoker rerun` runs it again"
    return Update(None, ("unchanged" + (again if can_rerun and not is_superseded(app) else ""),))


def _what_follows(app: Application) -> str:
    if is_superseded(app):
        return "it runs again" if state_of(app) in FINISHED else "it restarts"
    if objection := kueue.objection_to_rerun(app):
        return f"it does not run again, since {objection}"
    if app.suspend:
        return "it is suspended, and its next run has the change"
    is_between = state_of(app) in (State.NEW, State.INVALIDATING, State.RESUMING)
    return "its next run has the change" if is_between else "this change needs no restart"


def _annotations(document: Json) -> Json:
    return metadata_of(document).get("annotations") or {}


def _said(document: Json) -> Json:
    marks = metadata_of(document).get("labels") or {}
    notes = {key: text for key, text in _annotations(document).items() if key != FILLED}
    metadata = {"labels": marks, "annotations": notes}
    return {"metadata": metadata, "spec": document.get("spec") or {}}


def _removed(old: Any, new: Any, path: str) -> Iterator[str]:
    """The items of a list count by their names or as themselves. Changed arguments are no loss."""
    if isinstance(old, list) and not (path.endswith(".arguments") and new):
        had, has = _by_name(old), _by_name(new if isinstance(new, list) else [])
        yield from (f"{path}[{name}]" for name in had if name not in has)
    elif isinstance(old, dict):
        for key, value in old.items():
            inner = f"{path}[{key}]" if "." in key else f"{path}.{key}".lstrip(".")
            yield from _removed(value, new.get(key) if isinstance(new, dict) else None, inner)
    elif new is None and old is not None:
        yield path


def _by_name(items: list[Any]) -> list[str]:
    """The mount of the shipped files has a new name with each change of the code."""
    own = (
        each for each in items if not (isinstance(each, dict) and each.get("path") == SHIPPED_DIR)
    )
    return [str(each.get("name", "")) if isinstance(each, dict) else str(each) for each in own]


def config_map_replacement(existing: Json, wanted: Json) -> Json:
    """The file's content, with the labels, annotations and owners that others have added."""
    old, new = metadata_of(existing), metadata_of(wanted)
    maps = {
        field: (old.get(field) or {}) | given
        for field in ("labels", "annotations")
        if isinstance(given := new.get(field), dict)
    }
    return wanted | {"metadata": old | maps}


def uses(spec: object, config_map: str) -> bool:
    """Whether a spec mounts the ConfigMap, or takes variables from it."""
    return any(value == config_map and "configmap" in path.lower() for path, value in leaves(spec))


def unfinished_users(config_map: str, subjects: Iterable[Subject]) -> list[Subject]:
    """Those that a change of the ConfigMap would reach: now, on a retry or at their next tick."""
    return [
        each
        for each in subjects
        if not (isinstance(each, Application) and state_of(each) in FINISHED)
        and _names(each, config_map)
    ]


def new_owners(files: Resource, updated: Subject, subjects: Iterable[Subject]) -> list[Json] | None:
    """A strategic patch of the owners, which passes the files on to whatever could still run them.

    None if nothing could. An owner that this user cannot see stays.
    """
    users = [
        owner_reference(each)
        for each in subjects
        if not is_terminating(each.meta) and _names(each, files.meta.name)
    ]
    uid = updated.meta.uid
    if not (users or any(each.uid != uid for each in files.meta.owner_references)):
        return None
    still_names = any(each["uid"] == uid for each in users)
    return users if still_names else [*users, {"$patch": "delete", "uid": uid}]


def _names(subject: Subject, config_map: str) -> bool:
    spec = subject.spec
    return config_map.encode() in spec and uses(decode(spec, Json).value_or({}), config_map)


def owner_reference(subject: Subject) -> Json:
    kind, meta = subject.kind, subject.meta
    return {"apiVersion": kind.api_version, "kind": kind.kind, "name": meta.name, "uid": meta.uid}


def outdated_files(subject: Subject, config_maps: Iterable[Resource]) -> list[Resource]:
    """Those that the subject owns and no longer names. One that Git manages has no such owner."""
    spec = decode(subject.spec, Json).value_or({})
    current = shipped_in(spec.get("template") if subject.kind == SCHEDULE else spec)
    owned = (each for each in config_maps if is_owned_by(each.meta, subject.meta.uid))
    return [each for each in owned if each.meta.name != current]
