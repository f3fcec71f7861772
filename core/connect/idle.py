"""Ends a Connect server that has run no Spark job for its `stoker.dev/idle-timeout`.

The collector samples a server only under that timeout, and only time in which it answered counts.
"""

from datetime import datetime

from msgspec.structs import replace

from stoker.core.api.sampled import Activity, Sampled, Target
from stoker.core.api.status import UiSettings
from stoker.core.application.policy import Policy, annotated
from stoker.core.application.sampling import storing
from stoker.core.application.sampling.stalls import has_timed_out
from stoker.core.application.sampling.target import target_of, why_unreached, why_unsampled
from stoker.core.connect.conf import asked_conf
from stoker.core.connect.resource import Connect, ConnectLedger, ConnectSpec
from stoker.core.connect.server import ServerPod, find_server
from stoker.core.effects.observed import Observed
from stoker.core.kube.conditions import Finding
from stoker.core.kube.decoding import decode
from stoker.core.kube.times import format_duration
from stoker.core.submission.sizing import ui_settings_in

IDLE = "IdleTimeout"
IDLE_TIME_COUNTED = "IdleTimeCounted"
"""A condition that exists only while it is false."""


def server_target(connect: Connect, observed: Observed, flags: Policy) -> Target | None:
    ledger = connect.status.ledger
    if not (flags.collector and annotated(ledger.annotations, flags).idle_timeout):
        return None
    server, ui = find_server(connect, None, observed), _ui_of(connect)
    if not (server and server.pod.meta.uid == ledger.server_uid and ui.enabled):
        return None
    started = server.pod.meta.creation_timestamp
    if started is None:
        return None
    # Its REST API answers before clients can connect, and that time is not theirs.
    return target_of(server.pod, server.pod.ready, ui.port, started, ledger.sampled)


def _ui_of(connect: Connect) -> UiSettings:
    spec = decode(connect.spec, ConnectSpec).value_or(None)
    return ui_settings_in(asked_conf(spec)[0]) if spec else UiSettings()


def idle_too_long(
    ledger: ConnectLedger, sampled: Sampled | None, policy: Policy, now: datetime
) -> ConnectLedger | None:
    """The ledger with which the server ends. It stays ended until the timeout is raised."""
    if 0 < policy.idle_timeout <= ledger.ended_idle:
        return ledger
    is_idle = sampled and sampled.pod_uid == ledger.server_uid and sampled.activity is Activity.IDLE
    if sampled and is_idle and has_timed_out(sampled, policy.idle_timeout, now):
        return replace(ledger, sampled=None, ended_idle=sampled.lasted)
    return None


def idle_finding(policy: Policy) -> Finding:
    message = (
        f"The server ran no job for its idle timeout of {format_duration(policy.idle_timeout)}. "
        "To start it again, raise or remove stoker.dev/idle-timeout"
    )
    return Finding(False, IDLE, message)


def with_idle_time(ledger: ConnectLedger, sampled: Sampled | None, policy: Policy) -> ConnectLedger:
    """Stores the idle time now and then, so that a new leader need not count from 0."""
    stored, latest = (
        each if each and each.pod_uid == ledger.server_uid and policy.idle_timeout else None
        for each in (ledger.sampled, sampled)
    )
    is_due = latest and storing.needs_write(stored, latest, has_timeout=True)
    return replace(ledger, sampled=latest if is_due else stored, ended_idle=0)


def uncounted(
    connect: Connect, server: ServerPod | None, ledger: ConnectLedger, policy: Policy
) -> Finding | None:
    """Why the idle timeout cannot end this server for now."""
    if not (server and policy.idle_timeout):
        return None
    why = why_unsampled(policy.collector, _ui_of(connect).enabled, server.pod)
    why = why or why_unreached(ledger.sampled)
    return Finding(False, "NotSampled", f"No idle time counts, since {why}") if why else None
