"""Gathers what `explain` needs, by a pass that performs the reads and none of the writes."""

from contextlib import suppress
from datetime import UTC, datetime

import anyio
import click

from stoker.adapters.kubernetes.client import ApiError
from stoker.app.cli.following import POLL, copy_log, started
from stoker.app.cli.session import Session
from stoker.core.api.application import Application
from stoker.core.application.lifecycle import decide
from stoker.core.application.policy import policy_for, recorded_flags
from stoker.core.effects.http import request_for
from stoker.core.effects.observed import Observed, Refusal
from stoker.core.effects.replies import Interruption, absorb, next_steps, reply_to
from stoker.core.effects.steps import Decision, Read, ReadAll, live_list
from stoker.core.kube.decoding import decode
from stoker.core.kube.kinds import EVENT, INGRESS, POD, SERVICE
from stoker.core.reports.explain import Event, Explanation, explain, is_due

PATIENCE = 3.0
"""Seconds that an operator is given to take a step that is due."""


async def gather_explanation(
    session: Session, app: Application, patient_until: float
) -> Explanation:
    """The explanation, once the operator has caught up or the time has come."""
    observed, decision = await _dry_pass(session, app)
    while is_due(app, decision) and anyio.current_time() < patient_until:
        await anyio.sleep(POLL)
        app = await session.again(app)
        observed, decision = await _dry_pass(session, app)
    query = {"fieldSelector": f"involvedObject.uid={app.meta.uid}"}
    events = await session.find(EVENT, app.meta.namespace, query, lambda raw: decode(raw, Event))
    log = bytearray()
    # Not everyone who may see an application may read its log.
    with suppress(ApiError, click.ClickException):
        if source := await started(session, app, None):
            await copy_log(session, *source, log.extend, tailLines="300")
    return explain(app, observed, decision, events, log.decode(errors="replace"), datetime.now(UTC))


async def _dry_pass(session: Session, app: Application) -> tuple[Observed, Decision]:
    policy = policy_for(app, recorded_flags(app.status))
    observed = Observed()
    reads: list[Read | ReadAll] = [live_list(app, kind) for kind in (POD, SERVICE, INGRESS)]
    while True:
        for step in reads:
            request = request_for(app.meta, step)
            response = await session.api.request(request.method, request.path, query=request.query)
            reply = reply_to(step, response.code, response.body)
            if isinstance(reply, Interruption):
                raise click.ClickException(reply.message)
            observed = absorb(observed, [(step, reply)])
        decision = decide(app, observed, policy, datetime.now(UTC))
        steps = next_steps(decision, observed)
        if isinstance(steps, Refusal):
            raise click.ClickException(steps.message)
        reads = [step for step in steps if isinstance(step, Read | ReadAll)]
        if not reads:
            return observed, Decision(steps, decision.wake)
