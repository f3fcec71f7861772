"""`stoker wait`, and the flags and exit codes of the other commands that can wait."""

import math
import traceback
from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any, NoReturn

import anyio
import click

from stoker.app.cli.connecting import name_argument, or_exit, with_session
from stoker.app.cli.printing import say
from stoker.app.client.following import follow_all
from stoker.app.client.session import Session, TimedOut
from stoker.core.api.application import Application
from stoker.core.kube.kinds import APPLICATION, SCHEDULE
from stoker.core.kube.times import parse_duration
from stoker.core.schedule.backfill_request import progress_of, requested_id
from stoker.core.schedule.resource import Schedule

COMMAND_FAILED = 3
TIMED_OUT = 4
CTRL_C = 130
CODES = "Exit 0 is COMPLETED, 1 is FAILED, 3 a failure of the command itself and 4 a timeout."
BACKFILL_CODES = "Exit 0 if no run failed, 1 if one did, 3 if it was cancelled and 4 on a timeout."
_BACKFILL_POLL = 1
_BACKFILL_RETRY = 600
"""Seconds for which the API server may be away."""
_FIRST_RETRY = 60
"""Seconds for an API server that is restarting as the wait begins."""


def _seconds(text: str) -> float:
    if (seconds := parse_duration(str(text)).value_or(None)) is None:
        raise ValueError("expected a duration such as 90s, 5m or 1h30m")
    return seconds


timeout_option = click.option(
    "--timeout", type=_seconds, metavar="DURATION", help="Wait this long at most, such as 2h."
)
logs_option = click.option("--logs", is_flag=True, help="Wait, and print each driver's log.")


def waits(function: Callable[..., None]) -> Callable[..., None]:
    add_wait = click.option("--wait", is_flag=True, help=f"Wait for the end. {CODES}")
    return add_wait(logs_option(with_timeout(function)))


def with_timeout(function: Callable[..., None]) -> Callable[..., None]:
    """Add `--timeout` to a command that has `--wait`. Like `--logs`, it implies `--wait`."""

    @timeout_option
    @wraps(function)
    def command(wait: bool, **values: Any) -> None:
        wait = wait or values.get("logs") or values["timeout"] is not None
        (exits_as_the_job(function) if wait else function)(wait=wait, **values)

    return command


def exits_as_the_job(function: Callable[..., None]) -> Callable[..., None]:
    """Reserve exit code 1 for a failed job. Click and Python would use it for any error."""

    @wraps(function)
    def command(**values: Any) -> None:
        try:
            function(**values)
        except (click.UsageError, click.exceptions.Exit):
            raise
        except click.ClickException as error:
            for line in f"Error: {error.message}".split("\n"):
                say(line, err=True)
            code = TIMED_OUT if isinstance(error.__cause__, TimedOut) else COMMAND_FAILED
            raise click.exceptions.Exit(code) from error
        except KeyboardInterrupt:
            raise click.exceptions.Exit(CTRL_C) from None
        except Exception as error:
            traceback.print_exc()
            raise click.exceptions.Exit(COMMAND_FAILED) from error

    return command


async def exit_when_ended(
    session: Session, apps: Sequence[Application], logs: bool, timeout: float | None
) -> NoReturn:
    """Wait for the applications, and end the command with the highest of their exit codes."""
    sink = partial(click.echo, nl=False) if logs else None
    if logs:
        # A bar would overwrite the log's lines.
        session.show_bar = lambda name, done, total, words: None
    raise click.exceptions.Exit(await follow_all(session, apps, sink, timeout))


async def exit_when_backfill_ends(
    session: Session, schedule: Schedule, timeout: float | None
) -> NoReturn:
    """Print each change of the latest backfill, and end the command as that ends.

    The status keeps the result, so reading it now and then misses nothing.
    """
    name, id, said = schedule.meta.name, requested_id(schedule), ""
    if id is None:
        raise click.ClickException(f"{name} is a schedule, and has no backfill to wait for")
    session.retry_seconds = _BACKFILL_RETRY
    deadline = anyio.current_time() + (math.inf if timeout is None else timeout)
    with anyio.CancelScope(deadline=deadline):
        while True:
            line, code = progress_of(schedule, id)
            if line != said:
                say(f"{name}: {(said := line)}", err=True)
            if code is not None:
                raise click.exceptions.Exit(or_exit(code, name))
            await anyio.sleep(_BACKFILL_POLL)
            schedule = await session.again(schedule)
    raise TimedOut(f"timed out; the backfill of {name} goes on")


@click.command("wait", epilog=CODES)
@name_argument
@logs_option
@timeout_option
@exits_as_the_job
@with_session
async def wait_command(session: Session, name: str, logs: bool, timeout: float | None) -> None:
    """Wait for the end of an application or of a schedule's backfill, and exit as it does."""
    session.retry_seconds = _FIRST_RETRY if timeout is None else min(timeout, _FIRST_RETRY)
    found = await session.subject(name, APPLICATION, SCHEDULE)
    if isinstance(found, Schedule):
        if logs:
            raise click.UsageError("--logs is for an application; a backfill has many runs")
        await exit_when_backfill_ends(session, found, timeout)
    await exit_when_ended(session, [found], logs, timeout)
