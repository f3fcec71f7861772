"""One replica of the operator, from start-up to SIGTERM. This is where all the parts are wired.

Every replica runs the watches, so a standby's cache is warm. The one that wins the Lease also runs
a `Loop`, which is built anew for each term: no queue or backoff outlives a lost Lease.
"""

import os
import signal
import socket
import uuid
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

import anyio
import structlog

from stoker.adapters.clock import SystemClock
from stoker.adapters.endpoints import Page, exposition, probe, serving
from stoker.adapters.kubernetes.client import Api, connect
from stoker.adapters.kubernetes.leases import KubernetesLeases
from stoker.adapters.kubernetes.records import KubernetesRecords
from stoker.adapters.kubernetes.steps import KubernetesSteps, TokenBucket
from stoker.adapters.kubernetes.watch import KubernetesWatch
from stoker.adapters.metrics import KubeflowMetrics, Metrics, ReplicaState
from stoker.adapters.spark_drivers import SparkDrivers
from stoker.app.defaults import Defaults
from stoker.app.preflight import CannotStart, Preflight
from stoker.app.runtime.cache import Cache, ignore_change
from stoker.app.runtime.collector import Collector
from stoker.app.runtime.election import Election, LeaseTiming, Unopposed
from stoker.app.runtime.events import Events
from stoker.app.runtime.loop import Loop
from stoker.app.runtime.namespaces import LISTING, Part, Scope, watched_namespaces
from stoker.app.runtime.queues import QueueContext, Queues
from stoker.app.runtime.reconciler import PassContext
from stoker.app.runtime.recorder import Recorder, RecorderContext
from stoker.app.runtime.slow_calls import HungCalls, LiveLists
from stoker.app.runtime.submission_limiter import SubmissionLimiter
from stoker.app.runtime.work_queue import WorkQueue
from stoker.app.settings import BindAddress, Settings
from stoker.core.api.namespace_rules import kinds_of_rules
from stoker.core.effects.pass_results import short_message
from stoker.core.effects.timeouts import liveness_problem
from stoker.core.kube.custom_resources import Subject
from stoker.core.kube.kinds import APPLICATION
from stoker.core.kube.leases import lease_marks
from stoker.core.kube.remembering import clear_caches
from stoker.core.kube.times import stamp
from stoker.core.reports.metrics import KubeflowMetric
from stoker.core.subjects import KINDS, Key, key_of

_DRAIN_SECONDS = 1.0
"""How long passes and events under way may take after SIGTERM. Any of them can be repeated."""
_HOUSEKEEPING_EVERY = 2.0
_TOMBSTONES_KEPT = 600.0
_RECHECK_EVERY = 10.0

log = structlog.get_logger()


async def operate(settings: Settings) -> None:
    """Run until SIGTERM or SIGINT. Raises CannotStart or CredentialsError."""
    timeout = settings.kube_api_timeout
    with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:
        async with connect(settings.kubeconfig, settings.context, timeout=timeout) as api:
            replica = Replica(api, settings)
            async with replica.endpoints():
                await replica.check()
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(replica.run)
                    await anext(signals)
                    log.info("stopping")
                    await replica.drain()
                    tasks.cancel_scope.cancel()
            await replica.resign()


class Replica:
    """Keeps a warm cache at all times, and runs the loop while it leads."""

    def __init__(self, api: Api, settings: Settings) -> None:
        self._settings = settings
        self._defaults = Defaults(settings.policy)
        self._preflight = Preflight(api, settings)
        self._clock = SystemClock()
        shape = _kubeflow_metrics(settings)
        keeps_label = shape.wants if shape and shape.labels else None
        cap, rule_kinds = settings.policy.executor_cap, kinds_of_rules(settings.policy.queue)
        self._cache = Cache(KINDS.values(), self._clock, cap, keeps_label, rule_kinds)
        self._metrics = Metrics(shape, self._state, lambda app: self._cache.observed(key_of(app)))
        api.on_response, api.on_date = self._metrics.called, self._clock.follow
        self._watches = watches = partial(
            KubernetesWatch, api, settings.watch_timeout, self._metrics.restarted_watch
        )
        self._scope = Scope(watches, self._cache, settings.namespaces, settings.namespace_selector)
        self._scope.on_served, self._scope.on_left = self._resync, self._leave
        host = os.environ.get("POD_NAME") or socket.gethostname()
        self._election = _election(api, settings, self._clock, f"{host}_{uuid.uuid4()}")
        rate = settings.kube_api_qps
        limit = TokenBucket(rate, settings.kube_api_burst) if rate > 0 else None
        self._cluster = KubernetesSteps(api, limit, self._election.holds, host)
        self._served = anyio.Event()
        self._loop: Loop | None = None
        self._records = KubernetesRecords(api, self._election.holds)
        self._recorder: Recorder | None = None
        self._passes_ended, self._drained = anyio.Event(), anyio.Event()

    @asynccontextmanager
    async def endpoints(self) -> AsyncIterator[None]:
        """Serve the probes and the metrics, on one port if they were given the same."""
        settings = self._settings
        sites: dict[BindAddress, dict[str, Page]] = {}
        if address := settings.health_probe_bind_address:
            sites[address] = {
                "/healthz": probe(self._liveness_problem),
                "/readyz": probe(self._readiness_problem),
            }
        if address := settings.metrics_bind_address:
            page = exposition(self._metrics.render)
            for path in ("/metrics", settings.metrics_endpoint):
                sites.setdefault(address, {})[path] = page
        async with AsyncExitStack() as stack:
            for (host, port), pages in sites.items():
                try:
                    await stack.enter_async_context(serving(host, port, pages))
                except OSError as error:
                    raise CannotStart(
                        f"cannot listen on {host}:{port}: {error.strerror}. Give another "
                        "--health-probe-bind-address or --metrics-bind-address, or 0 for none."
                    ) from error
            yield

    async def check(self) -> None:
        """Find out what can be served. Raises CannotStart if that is nothing."""
        self._scope.bar(await self._preflight.at_start())
        # Only now has the clock heard from the API server.
        self._cache.started = stamp(self._clock.now())
        self._defaults.reload()

    async def run(self) -> None:
        """Watch, campaign and lead, until cancelled."""
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._scope.run)
            tasks.start_soon(self._housekeeping)
            tasks.start_soon(self._recheck)
            await self._until_ready()
            log.info("ready", kinds=[kind.kind for kind in self._cache.kinds])
            while not self._drained.is_set():
                await self._until_ready()
                await self._election.win()
                async with anyio.create_task_group() as term:
                    term.start_soon(self._lead)
                    if self._settings.leader_election:
                        term.start_soon(self._resign_if_unready, term.cancel_scope)
                    await self._election.keep()
                    log.warning("lost the lease")
                    term.cancel_scope.cancel()
                await self.resign()

    async def drain(self) -> None:
        """Start no more passes, and give those under way and then the records a moment."""
        if self._loop:
            self._loop.finish()
            await self._clock.sleep(_DRAIN_SECONDS, unless=self._passes_ended)
        if self._recorder:
            self._recorder.finish()
            await self._clock.sleep(_DRAIN_SECONDS, unless=self._drained)

    async def resign(self) -> None:
        """Hand the lease on, if this replica holds it."""
        with anyio.move_on_after(self._settings.leader_election_renew_deadline):
            await self._election.release()

    async def _lead(self) -> None:
        settings, clock = self._settings, self._clock
        if settings.leader_election:
            self._scope.refresh_subjects()
            log.info("leading")
        longest = settings.workqueue_ratelimiter_max_delay
        queue = WorkQueue(clock, settings.controller_threads, longest)
        for_queues = QueueContext(
            cache=self._cache,
            clock=clock,
            watches=self._watches,
            flags=lambda: self._defaults.flags,
            enqueue=queue.add,
            on_admitted=self._metrics.admitted,
        )
        drivers = SparkDrivers()
        collector = Collector(drivers, clock)
        self._recorder = recorder = Recorder(
            RecorderContext(
                cache=self._cache,
                clock=clock,
                records=self._records,
                includes=self._scope.includes,
                is_synced=lambda namespace: self._scope.is_synced(Key(APPLICATION, namespace, "")),
                sampled=collector.sampled,
            )
        )
        deps = PassContext(
            cache=self._cache,
            cluster=self._cluster,
            clock=clock,
            metrics=self._metrics,
            events=Events(self._cluster, clock, self._metrics),
            limiter=SubmissionLimiter(clock, settings.max_submissions_per_minute),
            hung=HungCalls(),
            lists=LiveLists(clock),
            flags=for_queues.flags,
            queues=Queues(for_queues),
            collector=collector,
            recording=recorder.recording,
        )
        self._loop = Loop(deps, queue, self._scope)
        self._cache.on_change = self._loop.changed
        try:
            async with drivers.connected(), anyio.create_task_group() as tasks:
                watched = watched_namespaces(settings.namespaces, settings.namespace_selector)
                tasks.start_soon(recorder.run, watched)
                await self._loop.run()
                self._passes_ended.set()
            self._drained.set()
        finally:
            self._recorder = None
            self._loop, self._cache.on_change = None, ignore_change

    async def _until_ready(self) -> None:
        while not self._scope.serves_any(APPLICATION):
            self._served = anyio.Event()
            await self._served.wait()

    async def _resign_if_unready(self, term: anyio.CancelScope) -> None:
        """Give up the lease if nothing can be served. Another replica may do better."""
        ready_at = self._clock.monotonic()
        while self._clock.monotonic() - ready_at < self._settings.leader_election_lease_duration:
            await self._clock.sleep(1)
            if not self._readiness_problem():
                ready_at = self._clock.monotonic()
        log.error("giving up the lease, as nothing can be served", reason=self._readiness_problem())
        term.cancel()

    def _resync(self, part: Part) -> None:
        self._served.set()
        if self._loop:
            self._loop.resync(self._cache.keys(*part))
        if self._recorder and part.kind == APPLICATION:
            self._recorder.refresh(part.namespace)

    def _leave(self, namespace: str) -> None:
        if self._loop:
            self._loop.leave(namespace)

    async def _recheck(self) -> None:
        while self._scope.barred:
            await self._clock.sleep(_RECHECK_EVERY)
            with suppress(CannotStart):
                self._scope.bar(await self._preflight.again(self._scope.barred))

    async def _housekeeping(self) -> None:
        while True:
            await self._clock.sleep(_HOUSEKEEPING_EVERY)
            if self._cache.take_deletions():
                clear_caches()
            if self._defaults.reload() and self._loop:
                self._loop.resync_all()
            if not self._loop:
                self._cache.forget_older_than(_TOMBSTONES_KEPT)

    def _liveness_problem(self) -> str:
        stalled, flags = self._loop.stalled_for() if self._loop else 0, self._settings
        return liveness_problem(
            stalled, flags.kube_api_timeout, flags.controller_threads, flags.kube_api_qps
        )

    def _readiness_problem(self) -> str:
        if self._scope.serves_any(APPLICATION):
            return ""
        obstacles = [v for k, v in self._scope.unserved.items() if k.kind == APPLICATION]
        # A new leader lists everything again, and stays ready meanwhile.
        return "" if self._loop and LISTING in obstacles else obstacles[0].message

    def _state(self) -> ReplicaState:
        kinds = self._cache.kinds if self._loop else ()
        cached = (each for kind in kinds for each in self._cache.subjects(kind).objects())
        readable = (each for each in cached if isinstance(each, Subject))
        served = [each for each in readable if self._scope.includes(each.meta.namespace)]
        depths = self._loop.depths() if self._loop else {}
        failing = self._loop.failing if self._loop else {}
        return ReplicaState(
            now=self._clock.now(),
            leads=self._loop is not None,
            subjects=served,
            depths=depths,
            unserved=[
                (part.kind.kind, part.namespace, obstacle.reason)
                for part, obstacle in self._scope.unserved.items()
                if not self._scope.is_left_out(part, obstacle)
            ],
            failing=[
                (key.kind.kind, key.namespace, call.step, short_message(call))
                for key, call in failing.items()
            ],
            defaults_valid=self._defaults.valid,
            unwritten_records=self._recorder.failing() if self._recorder else [],
            admissions=dict(self._loop.admissions()) if self._loop else {},
            unreadable=[(kind.kind, where) for kind, where in self._cache.unreadable if self._loop],
        )


def _election(
    api: Api, settings: Settings, clock: SystemClock, identity: str
) -> Election | Unopposed:
    if not settings.leader_election:
        return Unopposed()
    timing = LeaseTiming(
        settings.leader_election_lease_duration,
        settings.leader_election_renew_deadline,
        settings.leader_election_retry_period,
    )
    lock = settings.leader_election_lock_namespace, settings.leader_election_lock_name
    marks = lease_marks(() if settings.namespace_selector else settings.namespaces)
    leases = KubernetesLeases(api, *lock, timing.renew_deadline / 2, marks)
    return Election(leases, clock, identity, timing)


def _kubeflow_metrics(settings: Settings) -> KubeflowMetrics | None:
    buckets = {
        KubeflowMetric.SUBMIT_LATENCY: settings.metrics_job_submit_latency_buckets,
        KubeflowMetric.START_LATENCY: settings.metrics_job_start_latency_buckets,
    }
    shape = KubeflowMetrics(settings.metrics_prefix, settings.metrics_labels, buckets)
    return shape if settings.enable_metrics else None
