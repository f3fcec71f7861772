"""`stoker explain`."""

import click
from msgspec import json

from stoker.app.cli.session import Session, complete_name, with_session


@click.command("explain")
@click.argument("name", required=False, shell_complete=complete_name)
@click.option("-o", "--output", type=click.Choice(["text", "json"]), default="text")
@with_session
async def command(session: Session, name: str | None, output: str) -> None:
    """Say why an application is in its state and what comes next. With no NAME, each one."""
    import anyio

    from stoker.app.cli.explaining import PATIENCE, gather_explanation
    from stoker.app.cli.terminal import print_explanation

    apps = await session.applications(name)
    patient_until = anyio.current_time() + PATIENCE
    explanations = [await gather_explanation(session, app, patient_until) for app in apps]
    if output == "json":
        single = name and session.namespace
        click.echo(json.format(json.encode(explanations[0] if single else {"items": explanations})))
        return
    for index, each in enumerate(explanations):
        click.echo("\n" if index else "", nl=False)
        print_explanation(each)
