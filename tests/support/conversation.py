"""Passes as conversations: a test says what exists, and reads back what the core asked for.

Replies are the plainest possible. A deletion changes nothing until the test says so.
"""

from collections import Counter

from msgspec import json
from msgspec.structs import replace

from stoker.core.api.application import decode_application
from stoker.core.api.namespace_rules import NO_RULES
from stoker.core.api.record import record_body
from stoker.core.application import lifecycle
from stoker.core.application.policy import Policy, policy_for
from stoker.core.effects.observed import Observed, observe
from stoker.core.effects.passes import ENDLESS, Pass
from stoker.core.effects.steps import (
    AtRest,
    Create,
    Delete,
    DryRun,
    Patch,
    PatchSelf,
    Read,
    ReadAll,
    ReadEvents,
    ReadLog,
    ReadRecord,
    RecordEvent,
    RemoveFinalizer,
    Reread,
    Wait,
    WriteStatus,
)
from stoker.core.kube import kinds, labels
from stoker.core.kube.objects import decode_resource
from stoker.core.kube.pods import as_tombstone
from tests.support.builders import application, at, driver, merged, pod, when

LIST_PODS = "list pods"
READ_DRIVER = "read Pod job-driver"
READ_LOG = "read the log of job-driver spark-kubernetes-driver"
LIST_REST = ["list services", "list ingresses"]
REST = "rest"


def line(step):
    match step:
        case WriteStatus(status):
            state = status.get("applicationState", {}).get("state") or status.get("state")
            return f"write {state or status.get('scheduleState')}"
        case PatchSelf():
            return "patch self"
        case RecordEvent(type, reason, message):
            return f"{type} {reason}: {message}"
        case ReadLog(_, name, container):
            return f"read the log of {name} {container}"
        case ReadEvents(_, _, uid):
            return f"read the events of {uid}"
        case DryRun(kind):
            return f"dry-run {kind.kind}"
        case ReadAll(kind):
            return f"list {kind.plural}"
        case Delete(kind, name, grace_seconds=0):
            return f"force {kind.kind} {name}"
        case RemoveFinalizer(_, name):
            return f"release {name}"
        case Wait(seconds, reason):
            return f"wait {seconds:g}: {reason}"
        case Create() | Delete() | Read() | Patch():
            return f"{type_of(step)} {step.kind.kind} {step.name}"
        case AtRest():
            return REST
    raise TypeError(step)


def type_of(step):
    return step.__class__.__name__.lower()


def observed_of(documents, gone=()):
    def of_kind(*names):
        return [each for each in documents if each["kind"] in names]

    watched = {"Service": kinds.SERVICE, "Ingress": kinds.INGRESS}
    return Observed(
        pods=(*(as_tombstone(pod(each)) for each in gone), *observe(of_kind("Pod")).unwrap().pods),
        resources=tuple(
            decode_resource(watched[each["kind"]], each).unwrap()
            for each in of_kind(*watched)
            if any("-name" in key for key in each["metadata"].get("labels", {}))
        ),
        applications=tuple(decode_application(a).unwrap() for a in of_kind("SparkApplication")),
    )


class Conversation:
    """One subject, the objects that exist, and the passes over it."""

    def __init__(self, document, decode, decide):
        self.document, self._decode, self._decide = document, decode, decide
        self.objects = {}
        self._made = Counter()
        self.log, self.events = "", []
        """What any container's log holds, and any pod's events."""
        self.refusals = {}
        """For the start of a step's line, the code and message with which it is refused."""
        self.rereads = False
        """Whether passes check that the subject is current, as the operator's do."""
        self.rules, self.turn = NO_RULES, None
        """The namespace's quotas and the like, and the queue's answer."""
        self.recording = None
        """What is known of the namespace's record."""
        self.spark_record = None
        """The namespace's record, as the API server has it."""
        self.sampled = None
        """What the collector knows of the driver."""
        self.refuses = lambda step: None
        """The same, for what a line does not show."""

    @property
    def subject(self):
        return self._decode(self.document).unwrap()

    @property
    def status(self):
        return self.document.get("status")

    def condition(self, type):
        found = (each for each in self.status.get("conditions", ()) if each["type"] == type)
        return next(((c["status"], c["reason"], c["message"]) for c in found), None)

    def put(self, *documents):
        self.objects |= {(each["kind"], each["metadata"]["name"]): each for each in documents}
        return self

    def get(self, name, kind="Pod"):
        return self.objects[kind, name]

    def remove(self, *names):
        """These objects go, or all."""
        self.objects = {key: o for key, o in self.objects.items() if names and key[1] not in names}
        return self

    def edit(self, metadata=None, **spec):
        generation = {"generation": self.document["metadata"]["generation"] + bool(spec)}
        changes = {"spec": spec, "metadata": generation | (metadata or {})}
        self.document = merged(self.document, changes)
        return self

    def talk(self, now, cached=None, gone=(), keeps_failing=False, stale=None):
        """One pass, as lines. `cached` is what the cache holds, if not all that exists, and `stale`
        its copy of the subject."""
        observed = observed_of(self.objects.values() if cached is None else cached, gone)
        observed = replace(observed, keeps_failing=keeps_failing, rules=self.rules, turn=self.turn)
        observed = replace(observed, recording=self.recording, sampled=self.sampled)
        subject = self._decode(stale).unwrap() if stale else self.subject
        this = Pass.begin(
            self._decide, subject, at(now), observed, decode=self._decode, rereads=self.rereads
        )
        self.steps, told = [], 0
        while True:
            self.steps += this.events[told:]
            told = len(this.events)
            if not this.step:
                break
            assert self.steps[-1:] != [this.step], "the pass repeats a step"
            self.steps.append(this.step)
            this = this.receive(*self._respond(this.step, now))
        assert this.failure != ENDLESS, [line(step) for step in self.steps]
        self.wake = this.decision.wake
        ended = type_of(this.failure).replace("refusal", "refused")
        last = f"{ended}: {this.failure.message}" if this.failure else line(this.wake)
        return [*map(line, self.steps), last]

    def _respond(self, step, now):
        by_line = (how for start, how in self.refusals.items() if line(step).startswith(start))
        if refusal := next(by_line, None) or self.refuses(step):
            code, message = refusal
            return code, json.encode({"message": message, "reason": "NotFound" * (code == 404)})
        match step:
            case WriteStatus(status):
                self.document = self.document | {"status": json.decode(json.encode(status))}
                return 200, json.encode(self.document)
            case PatchSelf(patch):
                self.edit(patch.get("metadata"), **patch.get("spec", {}))
                return 200, json.encode(self.document)
            case Create(kind, name) if (kind.kind, name) in self.objects:
                return 409, b'{"reason": "AlreadyExists"}'
            case Create(kind, name, body):
                self._made[name] += 1
                again = "+" * (self._made[name] - 1)
                stored = {"uid": f"{name}-uid{again}", "creationTimestamp": when(now)}
                address = {"spec": {"clusterIP": "10.0.0.9"}} if name.endswith("ui-svc") else {}
                self.put(merged(body, {"metadata": stored} | address))
                return 201, json.encode(self.get(name, kind.kind))
            case Reread():
                return 200, json.encode(self.document)
            case RemoveFinalizer(_, name):
                return self._release(name)
            case ReadLog():
                return 200, self.log.encode()
            case ReadEvents():
                return 200, json.encode({"items": self.events})
            case ReadRecord() if self.spark_record:
                return 200, json.encode(record_body(self.spark_record, False, "1"))
            case Read(kind, name):
                found = self.objects.get((kind.kind, name))
                return (200, json.encode(found)) if found else (404, b"")
            case ReadAll(kind, label, value):
                items = [
                    each
                    for (its_kind, _), each in self.objects.items()
                    if its_kind == kind.kind
                    and each["metadata"].get("labels", {}).get(label) == value
                ]
                return 200, json.encode({"items": items})
        return 200, b""

    def _release(self, name):
        if ("Pod", name) not in self.objects:
            return 404, b""
        metadata = self.get(name)["metadata"]
        left = [each for each in metadata["finalizers"] if each != labels.RUN_TRACKING]
        self.put(merged(self.get(name), {"metadata": {"finalizers": left or None}}))
        if metadata.get("deletionGracePeriodSeconds") == 0 and not left:
            self.remove(name)
        return 200, b""


class Job(Conversation):
    """A SparkApplication under the operator's flags."""

    def __init__(self, metadata=None, status=None, flags=None, **spec):
        self.flags = Policy(**flags or {})

        def decide(app, observed, now):
            return lifecycle.decide(app, observed, policy_for(app, self.flags), now)

        super().__init__(application(metadata, status, **spec), decode_application, decide)

    @property
    def state(self):
        return self.status["applicationState"]["state"]

    @property
    def ledger(self):
        return self.status["stoker"]

    def outcomes(self):
        return [run["outcome"] for run in self.status.get("runs", ())]

    def drive(self, phase="Running", **status):
        """The driver's status changes."""
        name = self.status["driverInfo"]["podName"]
        return self.put(self.get(name) | {"status": driver(phase, **status)["status"]})

    def submitted(self, now=0):
        self.talk(now)
        assert self.state == "SUBMITTED"
        return self

    def running(self, now=0):
        """Submitted at that time, and running a second later."""
        self.submitted(now).drive(started=now + 1).talk(now + 1)
        return self

    def failed(self, now, **status):
        """The driver fails, the operator sees it, and its UI Service goes."""
        self.drive("Failed", finished=now, **status).talk(now)
        return self.remove("job-ui-svc")
