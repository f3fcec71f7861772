"""`stoker crds`."""

import click


@click.command("crds")
@click.option("-o", "--output", type=click.Choice(["yaml", "json"]), default="yaml")
def command(output: str) -> None:
    """Print the CRDs, for `stoker crds | kubectl apply -f -`."""
    from stoker.adapters.manifests import as_json, as_yaml
    from stoker.core.api.crds import crds

    click.echo((as_json if output == "json" else as_yaml)(crds()).encode(), nl=False)
