"""`stoker run`."""

import gc
from typing import Any

import click

from stoker.app.cli.flags.run import run_options, settings_from


@click.command("run")
@run_options
def command(**flags: Any) -> None:
    """Run the operator."""
    import anyio
    import structlog

    from stoker.adapters.kubernetes.credentials import CredentialsError
    from stoker.adapters.logs import configure_logs
    from stoker.app.operator import operate
    from stoker.app.preflight import CannotStart

    settings = settings_from(**flags)
    configure_logs(settings.zap_log_level, settings.zap_encoder)
    for name in settings.without_effect:
        structlog.get_logger().info("a flag has no meaning in Stoker", flag=f"--{name}")
    # A pass makes thousands of short-lived objects and few cycles, so collections seldom pay.
    gc.freeze()
    gc.set_threshold(20_000)
    try:
        anyio.run(operate, settings, backend_options={"use_uvloop": True})
    except (CannotStart, CredentialsError) as error:
        raise click.ClickException(str(error)) from error
