"""`stoker validate`."""

import sys

import click

from stoker.app.cli.flags.platform import SwitchesCommand, platform_options
from stoker.app.cli.offline import examine, files_argument, namespace_option, report
from stoker.core.api.platform import Platform


@click.command("validate", cls=SwitchesCommand)
@files_argument
@namespace_option
@platform_options
def command(files: tuple[str, ...], namespace: str, platform: Platform) -> None:
    """Check manifests, with no cluster. `-` is standard input."""
    failed = False
    for each in examine(files, namespace, platform):
        report(each.title, (*each.unknown, *each.errors), each.warnings)
        if each.errors or each.unknown:
            failed = True
        else:
            click.echo(f"{each.title}: valid")
    sys.exit(failed)
