"""The runtime's loop on stubs of its ports, for subjects that decide as a test says."""

from collections import defaultdict
from unittest.mock import Mock

import anyio
from msgspec import json
from msgspec.structs import replace

from stoker.app.runtime.cache import Cache
from stoker.app.runtime.collector import Collector
from stoker.app.runtime.events import Events
from stoker.app.runtime.loop import Loop
from stoker.app.runtime.queues import QueueContext, Queues
from stoker.app.runtime.reconciler import PassContext
from stoker.app.runtime.slow_calls import HungCalls, LiveLists
from stoker.app.runtime.submission_limiter import SubmissionLimiter
from stoker.app.runtime.work_queue import WorkQueue
from stoker.core.application.kind import APPLICATIONS
from stoker.core.application.policy import Policy
from stoker.core.effects.http import Response
from stoker.core.kube.kinds import APPLICATION, POD
from tests.support.builders import app, application, merged, pod
from tests.support.conversation import line
from tests.support.virtual_time import VirtualClock, running


class Rig:
    """`decide(subject)` gives each decision, and `respond(subject, step)` each response."""

    def __init__(self, decide, *, workers=4, per_minute=0, serves=lambda namespace: True):
        self.calls, self.events, self.decided = [], [], defaultdict(list)
        self.latency = self.event_latency = lambda subject: 0
        self.respond = lambda subject, step: Response(404)
        self.event_codes = iter(())
        self.includes, self.is_synced = serves, lambda key: True
        self.metrics = Mock()
        clock = VirtualClock()

        def deciding(subject, observed, flags, now):
            if not (observed.performed or observed.interrupted):
                self.decided[subject.meta.name].append(anyio.current_time())
            self.observed = observed
            return decide(subject)

        controller = replace(
            APPLICATIONS,
            observes=(POD,),
            decide=deciding,
            is_backlog=lambda subject: subject.meta.name.startswith("new"),
        )
        self.cache = Cache([controller], clock, cap=10)
        queue = WorkQueue(clock, workers, longest_backoff=8)
        for_queues = QueueContext(
            cache=self.cache, clock=clock, watches=None, flags=Policy, enqueue=queue.add
        )
        deps = PassContext(
            cache=self.cache,
            cluster=self,
            clock=clock,
            metrics=self.metrics,
            events=Events(self, clock, self.metrics),
            limiter=SubmissionLimiter(clock, per_minute),
            hung=HungCalls(),
            lists=LiveLists(clock),
            flags=Policy,
            queues=Queues(for_queues),
            collector=Collector(self, clock),
            recording=lambda namespace: None,
        )
        self.loop = Loop(deps, queue, self)
        self.cache.on_change = self.loop.changed

    def running(self):
        return running(self.loop.run)

    def put(self, name="job", version=1, namespace="team"):
        """The watch brings this version of a subject."""
        metadata = {"name": name, "uid": name, "namespace": namespace}
        subject = app(metadata | {"resourceVersion": str(version)})
        self.cache.subjects(APPLICATION).put(subject)
        return subject

    def put_pod(self, document, version=1):
        metadata = {"namespace": "team", "resourceVersion": str(version)}
        store = next(store for feed, store in self.cache.stores.items() if feed.kind == POD)
        item = pod(merged(document, {"metadata": metadata}))
        store.put(item)
        return item

    async def turn(self):
        pass

    async def perform(self, kind, subject, step):
        self.calls.append((anyio.current_time(), subject.name, line(step)))
        await anyio.sleep(self.latency(subject))
        return self.respond(subject, step)

    async def record(self, kind, subject, event, at):
        await anyio.sleep(self.event_latency(subject))
        self.events.append((subject.name, event.reason, event.message))
        return Response(next(self.event_codes, 201))


def stored(version, name="job"):
    """The response that brings this version of a subject."""
    metadata = {"name": name, "uid": name, "resourceVersion": str(version)}
    return Response(200, json.encode(application(metadata)))
