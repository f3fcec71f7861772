"""`stoker render`."""

import sys

import click

from stoker.adapters.manifests import as_json, as_yaml
from stoker.app.cli.flags.platform import SwitchesCommand, platform_options
from stoker.app.cli.offline import examine, files_argument, namespace_option, report
from stoker.core.api.platform import Platform


@click.command("render", cls=SwitchesCommand)
@files_argument
@namespace_option
@click.option("-o", "--output", type=click.Choice(["yaml", "json"]), default="yaml")
@platform_options
def command(files: tuple[str, ...], namespace: str, output: str, platform: Platform) -> None:
    """Print the objects that manifests lead to, with no cluster. `-` is standard input."""
    examined = list(examine(files, namespace, platform))
    if not examined:
        raise click.ClickException("found no SparkApplication, schedule or SparkConnect")
    for each in examined:
        report(each.title, each.errors, (*each.unknown, *each.warnings))
    objects = [one for each in examined for one in each.objects]
    click.echo((as_json if output == "json" else as_yaml)(objects).encode(), nl=False)
    sys.exit(any(each.errors for each in examined))
