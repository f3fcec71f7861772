"""Following a schedule's backfill to its end."""

import math
from typing import NoReturn

import anyio
import click
from returns.pipeline import is_successful

from stoker.app.cli.printing import say
from stoker.app.cli.session import Session
from stoker.app.cli.waiting import TimedOut
from stoker.core.api.schedule import Schedule
from stoker.core.schedule.backfill_actions import progress_of, requested_id

_POLL = 1
_PATIENCE = 600
"""Seconds for which the API server may be away."""


async def exit_when_backfill_ends(
    session: Session, schedule: Schedule, timeout: float | None
) -> NoReturn:
    """Print each change of the latest backfill, and end the command as that ends.

    The status keeps the result, so reading it now and then misses nothing.
    """
    name, id, said = schedule.meta.name, requested_id(schedule), ""
    if id is None:
        raise click.ClickException(f"{name} is a schedule, and has no backfill to wait for")
    session.patience = _PATIENCE
    deadline = anyio.current_time() + (math.inf if timeout is None else timeout)
    with anyio.CancelScope(deadline=deadline):
        while True:
            line, code = progress_of(schedule, id)
            if line != said:
                say(f"{name}: {(said := line)}", err=True)
            if code is not None and is_successful(code):
                raise click.exceptions.Exit(code.unwrap())
            if code is not None:
                raise click.ClickException(f"{name}: {code.failure()}")
            await anyio.sleep(_POLL)
            schedule = await session.again(schedule)
    raise TimedOut(f"timed out; the backfill of {name} goes on")
