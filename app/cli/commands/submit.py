"""`stoker submit`: checks every manifest or main file first, and then creates or updates jobs."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import click

from stoker.adapters.manifests import as_json, as_yaml
from stoker.app.cli.commands.wait import exit_when_ended, waits
from stoker.app.cli.connecting import connection_options, in_session
from stoker.app.cli.flags.job import JobCommand, job_options
from stoker.app.cli.printing import say
from stoker.app.cli.sources import Source, check_usage, prepared, sources_in
from stoker.app.client.session import Session
from stoker.app.client.submitting import Submitter, find_account, find_policies, namespace_of
from stoker.core.api.application import Application
from stoker.core.kube.kinds import APPLICATION, SCHEDULE, Json
from stoker.core.reports.preview import kind_of
from stoker.core.reports.submitting import is_config_map, objects_of, with_own_files
from stoker.core.submission.shipping.flags import USUAL_ACCOUNT, JobFlags, is_main_file

_NO_END = "a schedule has no end to wait for; see `stoker trigger --wait`"
_LARGEST_APPLIED = 250_000
"""`kubectl apply` copies an object into an annotation, which holds 256 KiB."""


@click.command("submit", cls=JobCommand)
@click.argument("file")
@job_options
@click.option("--schedule", metavar="CRON", help="Run a main file at these times, and not now.")
@click.option("--time-zone", metavar="ZONE", help="The schedule's, such as Europe/Paris.")
@click.option("--update", is_flag=True, help="Change the job in place. Give all its flags again.")
@click.option("--dry-run", is_flag=True, help="Print the objects for kubectl, and create nothing.")
@click.option("-o", "--output", type=click.Choice(["yaml", "json"]), help="For --dry-run.")
@waits
@connection_options
def submit_command(
    file: str,
    flags: JobFlags,
    update: bool,
    dry_run: bool,
    output: str | None,
    wait: bool,
    logs: bool,
    timeout: float | None,
    **connection: Any,
) -> None:
    """Run the manifests in FILE, or FILE.py or FILE.jar with ARGUMENTS. `-` is standard input.

    A Python file is shipped with the modules and packages beside it that it imports.
    Put `--` before arguments that begin with a dash.
    """
    check_usage(file, flags)
    if output and not dry_run:
        raise click.UsageError("--output goes only with --dry-run")
    if update and dry_run:
        raise click.UsageError("--dry-run prints a new job, and cannot preview --update")
    if wait and (dry_run or flags.schedule):
        raise click.UsageError("--dry-run starts nothing to wait for" if dry_run else _NO_END)
    if dry_run:
        _print(file, flags, output, connection)
        return

    async def submit(session: Session) -> None:
        sources, config_maps = _sorted(file, flags, await _account(session, file, flags))
        policies = await find_policies(session, [each.document for each in sources])
        jobs = with_own_files(prepared(sources, namespace_of(session, {}), policies), config_maps)
        submitter = Submitter(session, *jobs, update=update, from_flags=is_main_file(file))
        if APPLICATION not in await submitter.check() and wait:
            raise click.UsageError(_NO_END)
        apps = [each for each in await submitter.submit() if isinstance(each, Application)]
        if wait:
            await exit_when_ended(session, apps, logs, timeout)

    in_session(submit, **connection)


async def _account(session: Session, file: str, flags: JobFlags) -> str | None:
    return await find_account(session) if is_main_file(file) and not flags.service_account else None


def _print(file: str, flags: JobFlags, output: str | None, connection: dict[str, Any]) -> None:
    """This works with no cluster. If there is one, it knows the account better."""
    account = None
    with suppress(click.ClickException):
        account = in_session(lambda session: _account(session, file, flags), **connection)
    sources, config_maps = _sorted(file, flags, account or USUAL_ACCOUNT)
    namespace = connection["namespace"] or ""
    jobs = prepared(sources, namespace or "default")
    objects = objects_of(*with_own_files(jobs, config_maps), namespace)
    if any(len(as_json([each]).encode()) > _LARGEST_APPLIED for each in objects):
        say("warning: an object this large needs `kubectl apply --server-side`", err=True)
    click.echo((as_json if output == "json" else as_yaml)(objects).encode(), nl=False)


def _sorted(file: str, flags: JobFlags, account: str | None) -> tuple[list[Source], Sequence[Json]]:
    jobs, config_maps = [], []
    for source in sources_in(file, flags, account):
        if kind_of(source.document) in (APPLICATION, SCHEDULE):
            jobs.append(source)
        elif is_config_map(source.document):
            config_maps.append(source.document)
        else:
            say(f"skipping a {source.document.get('kind')}; apply it with kubectl", err=True)
    if not jobs:
        raise click.ClickException(f"{file} holds no SparkApplication or schedule")
    return jobs, config_maps
