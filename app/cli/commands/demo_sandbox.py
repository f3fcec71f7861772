"""The commands that start a local cluster."""

import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click
from msgspec.structs import replace

from stoker.app import sandbox as package
from stoker.app.cli.commands.wait import exits_as_the_job
from stoker.app.cli.connecting import in_session
from stoker.app.cli.flags.job import JobCommand, job_options
from stoker.app.cli.sources import check_usage, prepared, sources_in
from stoker.app.client.following import follow_all
from stoker.app.client.session import Session
from stoker.app.client.submitting import Submitter
from stoker.app.sandbox import SandboxError
from stoker.core.api.application import Application
from stoker.core.application.reports.progress import job_output
from stoker.core.kube.kinds import APPLICATION, Json
from stoker.core.reports.preview import kind_of
from stoker.core.reports.submitting import Submission
from stoker.core.submission.shipping.flags import USUAL_ACCOUNT, JobFlags

_IMAGE = "spark:4.0.4-python3"
_PI = str(Path(package.__file__).with_name("pi.yaml"))


@click.command("demo", cls=JobCommand)
@click.argument("manifest", default=_PI)
@job_options
@exits_as_the_job
def demo_command(manifest: str, flags: JobFlags) -> None:
    """Run MANIFEST, a .py file or a jar, by default Pi, in a sandbox. It exits as the job."""
    check_usage(manifest, flags)
    sources = list(sources_in(manifest, replace(flags, image=flags.image or _IMAGE), USUAL_ACCOUNT))
    jobs = [each for each in sources if kind_of(each.document) == APPLICATION]
    if not jobs:
        raise click.ClickException(f"{manifest} holds no SparkApplication")
    apps = prepared(jobs, "default")
    with explained():
        from stoker.app.sandbox.session import sandbox

        click.echo("Starting a Kubernetes control plane and the operator", err=True)
        with sandbox() as cluster:
            for document in (each.document for each in sources):
                cluster.prepare_namespace(_metadata(document).get("namespace") or "default")
                if kind_of(document) != APPLICATION:
                    cluster.api.create(document)
            code = in_session(
                lambda session: _run(session, apps), kubeconfig=str(cluster.kubeconfig)
            )
    raise click.exceptions.Exit(code)


def _metadata(document: Json) -> Json:
    metadata = document.get("metadata")
    if not isinstance(metadata, dict) or not {"apiVersion", "kind"} <= document.keys():
        raise click.ClickException("each object needs an apiVersion, a kind and metadata")
    return metadata


async def _run(session: Session, jobs: list[Submission]) -> int:
    codes = []
    for each in jobs:
        await (submitter := Submitter(session, [each])).check()
        log, (app,) = bytearray(), await submitter.submit()
        assert isinstance(app, Application)
        codes.append(await follow_all(session, [app], log.extend, None))
        click.echo("\n".join(job_output(log.decode(errors="replace"), failed=codes[-1] != 0)))
    return max(codes)


@click.command("sandbox", context_settings={"ignore_unknown_options": True})
@click.argument("operator_flags", nargs=-1, type=click.UNPROCESSED)
def sandbox_command(operator_flags: tuple[str, ...]) -> None:
    """Start a local cluster with the operator, until Ctrl-C. Flags go to `stoker run`."""
    with explained(), suppress(KeyboardInterrupt):
        from stoker.app.sandbox.session import sandbox, start_dashboard
        from stoker.app.sandbox.tools import tool

        with sandbox(operator_flags) as cluster:
            link = start_dashboard(cluster)
            click.echo("The sandbox is ready. In another terminal:\n", err=True)
            click.echo(f"export KUBECONFIG={shlex.quote(str(cluster.kubeconfig))}")
            click.echo(f'export PATH="$PATH":{shlex.quote(str(tool("kubectl").parent))}')
            click.echo(f"\nThe dashboard is at {link}", err=True)
            click.echo(f"Logs are in {cluster.folder}. Ctrl-C removes everything.", err=True)
            while True:
                for child in cluster.children.values():
                    child.require_alive()
                time.sleep(1)


@contextmanager
def explained() -> Iterator[None]:
    """Turns a missing `sandbox` extra or a `SandboxError` into a command's error message."""
    try:
        yield
    except ModuleNotFoundError as error:
        fix = "the sandbox is an extra: pip install 'stoker[sandbox]'"
        raise click.ClickException(f"{error.name} is not installed; {fix}") from error
    except SandboxError as error:
        raise click.ClickException(str(error)) from error
