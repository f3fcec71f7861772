"""The shapes in which every kind reports to people. `-o json` prints them, so fields stay."""

from collections.abc import Iterable, Iterator
from enum import StrEnum

from msgspec import Struct

from stoker.core.api.usage import GrownMemory, lines_to_paste
from stoker.core.kube.events import Event
from stoker.core.kube.kinds import Json

LOOP = 3
"""This many failures in a row are a crash loop."""
LATE_AFTER = 300
SHOWN_EVENTS = 10
SAMPLE_UID = "00000000-0000-0000-0000-000000000000"
"""Stands for a UID in a preview, where no cluster has given one."""

Fact = tuple[str, str]
"""A title and its text. An empty title continues the fact before it."""


class Sign(StrEnum):
    """The sorts of trouble, the gravest first. None is ever renamed."""

    FAILED = "Failed"
    CRASH_LOOP = "CrashLoop"
    NOT_SUCCEEDING = "NotSucceeding"
    LATE = "Late"
    STALLED = "Stalled"
    BLOCKED = "Blocked"
    EXECUTORS_DYING = "ExecutorsDying"
    RETRYING = "Retrying"


class Trouble(Struct, frozen=True):
    """`cause` is one word from a fixed set, and `message` may quote the job."""

    sign: Sign
    cause: str
    message: str


class QueuePlace(Struct, frozen=True):
    """Where a run stands in its namespace's queue, as far as a client can tell."""

    reason: str
    """Its place, what is short, and who holds that."""
    blocked: bool = False
    """Whether the end of no run would free enough for it."""
    current: bool = False
    """Whether this was worked out just now, and is not quoted from an event or the status."""
    certain: bool = True
    """False if the run may not be in the queue at all."""


class Diagnosis(Struct, frozen=True):
    """One cause, what shows it, and what to do."""

    cause: str
    evidence: str
    cure: str

    def headline(self) -> str:
        """A known failure's evidence begins with its name, which may be the cause's too."""
        return f"{self.cause}: " + self.evidence.removeprefix(f"{self.cause}: ")


class Explanation(Struct, frozen=True, kw_only=True, rename="camel"):
    """What `stoker explain` prints. A kind with more to say adds fields, and `facts` for them."""

    name: str
    namespace: str
    state: str
    why: str
    next: str
    causes: tuple[Diagnosis, ...] = ()
    events: tuple[Event, ...] = ()

    def facts(self) -> Iterator[Fact]:
        """The lines between the causes and the events."""
        yield "Next", self.next

    def stored_error(self) -> str:
        """The stored message of the failure that `causes` tells of. Other lines leave it out."""
        return ""

    def brief_why(self) -> str:
        """The `why`, without the error that `causes` has."""
        return without_error(self.why, self.stored_error())

    def brief(self, text: str) -> str:
        """A run's reason or an event's message, without the error that has been told above it."""
        error = self.stored_error()
        return without_error(text, error).replace(error, "the error above") if error else text


class Preview(Struct, frozen=True):
    """The objects that a manifest leads to, and what its author should know."""

    objects: tuple[Json, ...] = ()
    warnings: tuple[str, ...] = ()


def titled(title: str, texts: Iterable[str]) -> Iterator[Fact]:
    return (("" if index else title, text) for index, text in enumerate(texts))


def memory_facts(grown: GrownMemory | None, where: str, ran_out: bool) -> Iterator[Fact]:
    """The sizes that memory has grown to, as YAML to paste under `where`, unless they ran out."""
    if grown and ran_out:
        yield "Memory", f"{grown.reason}. The last run ran out of memory even so."
    elif grown:
        told = f"{grown.reason}. The sizes now, to paste under {where}:"
        yield from titled("Memory", (told, *(f"  {line}" for line in lines_to_paste(grown))))


def without_error(text: str, error: str) -> str:
    """A message less the job's error that Stoker appended to it, for where that is told apart."""
    for separator in ("; ", ": ") if error else ():
        text = text.replace(separator + error, "")
    return text
