"""`stoker rerun`."""

from datetime import UTC, datetime

import click

from stoker.app.cli.session import Session, name_argument, with_session
from stoker.core.reports.user_actions import rerun


@click.command("rerun")
@name_argument
@with_session
async def command(session: Session, name: str) -> None:
    """Run an application again with fresh retries, stopping its current run first."""
    await session.request(name, "restarted", lambda app: rerun(app, datetime.now(UTC)))
