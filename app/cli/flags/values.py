"""Flag values as Go programs spell them."""

import click

from stoker.app.settings import Address
from stoker.core.kube.times import parse_duration


def duration(text: str) -> float:
    """Seconds, from `90s` or `1h30m`."""
    seconds = parse_duration(str(text)).value_or(None)
    if seconds is None:
        raise ValueError(parse_duration(text).failure())
    return seconds


def period(text: str) -> float:
    """A duration that cannot be off."""
    if seconds := duration(text):
        return seconds
    raise ValueError("must be above 0, such as 10s")


def address(text: str) -> Address | None:
    """`host:port` or `:port`; `0` is none."""
    if text.strip() in ("0", ""):
        return None
    host, colon, port = text.strip().rpartition(":")
    if not (colon and port.isascii() and port.isdigit() and int(port) < 65536):
        raise ValueError("expected an address such as :8081 or 127.0.0.1:8081, or 0 for none")
    return host.strip("[]"), int(port)


def items(ctx: click.Context, param: click.Parameter, lists: tuple[str, ...]) -> tuple[str, ...]:
    """The items of a comma-separated flag, which may be repeated. Kubeflow's chart writes `""`."""
    return tuple(dict.fromkeys(",".join(lists).replace(",", " ").replace('"', " ").split()))


def numbers(text: str) -> tuple[float, ...]:
    """Histogram buckets."""
    return tuple(sorted({float(each) for each in text.split(",")}))
