"""The one description of a kind of subject, such as SparkApplication.

The operator's loop, its permission checks, the CRDs, the command line and the dashboard all read
this, and have no list of kinds of their own. Each kind fills it in, in its folder's `kind.py`.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any, Generic, TypeVar

from msgspec import Struct, structs
from returns.result import Result, Success

from stoker.core.api.application import Application
from stoker.core.api.installation import Right
from stoker.core.api.reports import Explanation, Preview, Trouble
from stoker.core.api.sampled import Target
from stoker.core.api.spark_policy import SparkPolicy
from stoker.core.api.usage import Usage
from stoker.core.effects.observed import Observed
from stoker.core.effects.steps import NOTHING, Decision, ReadLog
from stoker.core.kube.custom_resources import Subject
from stoker.core.kube.decoding import Document
from stoker.core.kube.events import Event
from stoker.core.kube.kinds import EVENT, Json, Kind
from stoker.core.kube.objects import Labels, Meta
from stoker.core.kube.pods import Pod
from stoker.core.kube.problems import Invalid

S = TypeVar("S", bound=Subject)
Flags = Any
"""The operator's flags as a `Policy`, before any annotation. That type is in a higher layer."""

_LABEL_FIELDS = {field.encode_name: field.name for field in structs.fields(Labels)}


class SubjectKind(Struct, Generic[S], frozen=True, kw_only=True):
    """A kind must give the fields that have no default."""

    kind: Kind
    short_name: str
    """For kubectl and `stoker list`, such as `sparkapp`."""
    noun: str
    """Such as `schedule`."""
    title: str
    """The dashboard's tab."""
    description: str
    spec: type
    """This and `status` are the Structs from which the CRD's schema is made."""
    status: type
    columns: tuple[Json, ...] = ()
    """What `kubectl get` prints."""
    decode: Callable[[Document], Result[S, Invalid]]
    optional: bool = False
    """Whether a cluster may well lack its CRD, so that nobody is warned of that."""

    decide: Callable[[S, Observed, Flags, datetime], Decision]
    observes: tuple[Kind, ...]
    """The kinds of object that `decide` is given. The operator may create and delete these."""
    label: str
    """The label whose value is the subject's name, on each of those objects."""
    rights: Callable[[Flags], list[Right]] = lambda flags: []
    """Any other permissions that the steps need."""
    after_deletion: Callable[[Meta, Observed], Decision] = lambda meta, observed: NOTHING
    """What to do about the objects that a deleted subject has left."""
    on_leaving: Callable[[Meta, Observed], Decision] = lambda meta, observed: NOTHING
    """What to do about a subject's objects when their namespace stops matching the selector."""
    is_backlog: Callable[[S], bool] = lambda subject: False
    """Whether a pass over this subject may wait behind fresher changes."""
    target: Callable[[S, Observed, Flags], Target | None] = lambda subject, observed, flags: None
    """The pod whose REST API the collector samples, so that `decide` gets `Observed.sampled`."""

    # Of the observed objects, the reports below can rely only on pods and applications.
    state: Callable[[S], str]
    explain: Callable[[S, Observed, Sequence[Event], datetime], Explanation]
    logs_to_explain: Callable[[S, Observed], tuple[ReadLog, ...]] = lambda subject, observed: ()
    """The logs in which `explain` looks for causes, if the client puts them in `Observed`."""
    failed_run: Callable[[S, Observed], Application | None] = lambda subject, observed: None
    """An application whose causes are the subject's. The client then reads its pods and logs."""
    trouble: Callable[[S, datetime], Trouble | None] = lambda subject, now: None
    note: Callable[[S], str] = lambda subject: ""
    """What lists say of a subject that is in no trouble."""
    running_executors: Callable[[S, Observed], int] = lambda subject, observed: 0
    usage: Callable[[S, Observed, datetime], Usage | None] = lambda subject, observed, now: None
    preview: Callable[[S, Flags, datetime, tuple[SparkPolicy, ...]], Result[Preview, Invalid]] = (
        lambda *_: Success(Preview())
    )
    """The objects that `stoker render` prints, or the problems that `stoker validate` does."""
    log_source: Callable[[S, Iterable[Pod], int | None], tuple[Pod, str] | None] | None = None
    """The pod and container for `stoker logs`: the main one, or the executor with this ID."""
    has_ended: Callable[[S], bool] = lambda subject: True
    """Whether no more pods will start unless someone acts, so `logs --follow` need not wait."""
    is_suspended: Callable[[S], bool] | None = None
    """None if the kind has no `spec.suspend`."""

    @property
    def nouns(self) -> str:
        """The dashboard's path, and a key in `explain -o json`."""
        return f"{self.noun[:-1]}ies" if self.noun.endswith("y") else f"{self.noun}s"

    def optional_rights(self, flags: Flags) -> list[Right]:
        """The permissions whose lack holds up only the steps that need them."""
        return [
            Right("create", EVENT),
            Right("update", self.kind, "finalizers"),
            *self.rights(flags),
        ]

    def subject_name(self, meta: Meta) -> str:
        """The name of the subject of this kind that an observed object belongs to, if any."""
        if field := _LABEL_FIELDS.get(self.label):
            return str(getattr(meta.labels, field))
        # To save memory, cached objects keep only a few labels. Their owner gives the name too.
        return next((o.name for o in meta.owner_references if o.kind == self.kind.kind), "")
