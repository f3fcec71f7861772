"""A namespace's SparkRecord: its latest runs and its daily usage. These types are a stored format.

Applications get deleted, and the record is what remains of them. Only the operator writes it.
"""

from collections.abc import Mapping
from datetime import date, datetime

from msgspec import Raw, Struct
from returns.result import Failure, Result, Success

from stoker.core.api.measured import JobHistory, Measured
from stoker.core.api.usage import Usage
from stoker.core.kube.custom_resources import Stored
from stoker.core.kube.decoding import Document, Time, decode
from stoker.core.kube.frozen import EMPTY, freeze
from stoker.core.kube.kinds import RECORD, Json
from stoker.core.kube.objects import Meta
from stoker.core.kube.problems import Invalid, invalid
from stoker.core.kube.times import stamp

FORMAT = 1
NAME = "default"
OPEN = "stoker.dev/open"
"""A label. It is "true" while the record's writer may know of runs that are not in it yet, and
"false" if that writer has stopped and left live runs for the next. Otherwise it is absent."""
DELETED = "Deleted"
"""The outcome of a run whose application was deleted while it ran."""


class RecordedRun(Stored, frozen=True, kw_only=True, gc=False):
    """One run of an application, or one server pod of a SparkConnect."""

    name: str
    job: str
    number: int = 0
    start: Time
    end: Time
    """For a live run, the time up to which its usage is counted."""
    outcome: str = ""
    """Empty for a live run."""
    cause: str = ""
    message: str = ""
    usage: Usage = Usage()
    spark_application_id: str = ""
    is_executor: bool = False
    """An executor of a Connect server. It adds to the usage, and is not a run."""
    key: str = ""
    """In `Record.runs`, the hash by which `Counted` knew the run."""
    measured: Measured | None = None


class Days(Stored, frozen=True, kw_only=True, gc=False):
    """Amounts by day in UTC. Each list starts with the record's `day`, goes back in time, and
    leaves out the zeros at its end."""

    runs: tuple[int, ...] = ()
    """A run counts on the day on which it ended."""
    failed: tuple[int, ...] = ()
    core_seconds: tuple[float, ...] = ()
    memory_gib_seconds: tuple[float, ...] = ()
    gpu_seconds: tuple[float, ...] = ()
    lower_bounds: tuple[int, ...] = ()
    """Not 0 on a day on which a run's usage was a lower bound."""
    partial_until: date | None = None
    """Up to this day the job may have used more, which only the namespace's total has."""


class Counted(Stored, frozen=True, kw_only=True):
    """Which runs the record has, so that none is counted twice. Runs go by a hash of their ID."""

    before: Time | None = None
    """It has every run whose end Stoker noticed before this time, unless that is in `live`."""
    ended: Mapping[str, Time] = EMPTY
    """The later runs that it has, each with when Stoker noticed its end."""
    live: Mapping[str, RecordedRun] = EMPTY
    """The runs of which it has only the usage so far."""

    def __post_init__(self) -> None:
        freeze(self, "ended", "live")


class Record(Stored, frozen=True, kw_only=True):
    format: int
    day: date
    written_at: Time | None = None
    total: Days = Days()
    """Of the whole namespace, including the jobs that `jobs` has no room for."""
    jobs: Mapping[str, Days] = EMPTY
    job_dropped: date | None = None
    """When a job was last left out of `jobs`."""
    incomplete: tuple[date, ...] = ()
    """The days that may lack a run."""
    runs: tuple[RecordedRun, ...] = ()
    """The runs that have ended, in the order of their ends."""
    counted: Counted = Counted()
    history: Mapping[str, JobHistory] = EMPTY
    """By job."""

    def __post_init__(self) -> None:
        freeze(self, "jobs", "incomplete", "runs", "history")


class StoredRecord(Struct, frozen=True):
    """A SparkRecord as the cluster has it."""

    meta: Meta
    record: Record
    is_open: bool = False


class Recording(Struct, frozen=True):
    """What a decision knows of its namespace's record."""

    counted: Counted
    since: datetime
    """When this leader began to keep the record."""
    history: Mapping[str, JobHistory] = EMPTY
    """How long each job and its tasks take. It has no sizes."""

    def __post_init__(self) -> None:
        freeze(self, "history")


class _Format(Struct):
    format: int


class _Labelled(Struct):
    labels: dict[str, str] = {}


class _Wire(Struct):
    metadata: Raw
    data: Raw


class _Histories(Struct):
    format: int
    history: dict[str, JobHistory] = {}


class _WithHistories(Struct):
    data: _Histories


def histories_in(document: Document) -> dict[str, JobHistory]:
    """The jobs' histories in a SparkRecord; none if it cannot be read."""
    found = decode(document, _WithHistories).value_or(None)
    return found.data.history if found and found.data.format == FORMAT else {}


def empty_record(now: datetime) -> Record:
    return Record(format=FORMAT, day=day_of(now))


def day_of(moment: datetime) -> date:
    return stamp(moment).date()


def decode_record(document: Document) -> Result[StoredRecord, Invalid]:
    """Fails for a later release's format, which this release must not overwrite."""
    return Result.do(
        StoredRecord(meta, record, marks.labels.get(OPEN) == "true")
        for wire in decode(document, _Wire)
        for meta in decode(wire.metadata, Meta)
        for marks in decode(wire.metadata, _Labelled)
        for _ in decode(wire.data, _Format).bind(_known)
        for record in decode(wire.data, Record)
    )


def _known(data: _Format) -> Result[None, Invalid]:
    why = f"is {data.format}, and this release of Stoker reads only {FORMAT}"
    return Success(None) if data.format == FORMAT else Failure(invalid("data.format", why))


def record_body(record: Record, is_open: bool, version: str) -> Json:
    """The object to create, or with a `version`, to replace the stored one with."""
    labels = {OPEN: str(is_open).lower()} if is_open or record.counted.live else {}
    metadata = {"name": NAME, "labels": labels, "resourceVersion": version}
    return {
        "apiVersion": RECORD.api_version,
        "kind": RECORD.kind,
        "metadata": metadata,
        "data": record,
    }
