"""Gives a command kubectl's connection flags and a Session."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any, TypeVar

import anyio
import click
from returns.pipeline import is_successful
from returns.result import Result

from stoker.adapters.kubernetes.client import connect
from stoker.adapters.kubernetes.credentials import CredentialsError
from stoker.app.cli.printing import progress_bar
from stoker.app.cli.task_bars import TaskBars
from stoker.app.client.session import ClientError, Session, WrongKind

T = TypeVar("T")


def in_session(work: Callable[[Session], Awaitable[T]], **flags: Any) -> T:
    async def connected() -> T:
        async with connect(flags.get("kubeconfig"), flags.get("context")) as api:
            chosen = flags.get("namespace") or api.namespace
            session = Session(api, "" if flags.get("all_namespaces") else chosen)
            bars = TaskBars()
            session.tell, session.progress = bars.tell, progress_bar
            session.show_bar, session.hide_bar = bars.show, bars.hide
            return await work(session)

    return run_client(connected)


def run_client(work: Callable[[], Awaitable[T]]) -> T:
    """Run the coroutine, and turn its errors into those that click prints without a traceback."""
    try:
        return anyio.run(work)
    except* (click.ClickException, ClientError, CredentialsError) as raised:
        error = _first_of(raised)
        if isinstance(error, click.ClickException):
            raise error from None
        shown = click.UsageError if isinstance(error, WrongKind) else click.ClickException
        raise shown(str(error)) from error


def _first_of(error: BaseException) -> BaseException:
    """A task group wraps what its tasks raise, and click would print a traceback for that."""
    return _first_of(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def connection_options(function: Callable[..., None]) -> Callable[..., None]:
    """Give a command kubectl's flags, for `in_session`."""
    for add in (
        click.option("--kubeconfig", help="The kubeconfig, if not KUBECONFIG."),
        click.option("--context", help="The kubeconfig's context."),
        click.option("-A", "--all-namespaces", is_flag=True, help="Look in every namespace."),
        click.option("-n", "--namespace", help="Default: the context's."),
    ):
        function = add(function)
    return function


def with_session(function: Callable[..., Awaitable[None]]) -> Callable[..., None]:
    """Give a command kubectl's flags, and its function a Session as the first argument."""

    @connection_options
    @wraps(function)
    def command(**values: Any) -> None:
        names = ("namespace", "all_namespaces", "context", "kubeconfig")
        flags = {name: values.pop(name) for name in names}
        in_session(lambda session: function(session, **values), **flags)

    return command


def complete_name(ctx: click.Context, param: click.Parameter, begun: str) -> list[str]:
    try:
        apps = in_session(lambda session: session.subjects(None), **ctx.params)
    except click.ClickException:
        return []
    return [app.meta.name for app in apps if app.meta.name.startswith(begun)]


name_argument = click.argument("name", shell_complete=complete_name)


def or_exit(result: Result[T, str], prefix: str) -> T:
    """The result's value. A failure ends the command, with its message after the prefix."""
    if not is_successful(result):
        raise click.ClickException(f"{prefix}: {result.failure()}")
    return result.unwrap()
