"""Parses flag values in the formats of Go programs."""

from collections.abc import Callable
from typing import TypeVar

import click
from returns.pipeline import is_successful
from returns.result import Result

from stoker.app.settings import BindAddress
from stoker.core.api.platform import SUBMITTERS_VARIABLES
from stoker.core.kube.times import parse_duration
from stoker.core.submission.ingress.ingress_urls import is_valid_entry, split_allowed_hosts
from stoker.core.submission.spark.settings import OBJECT_NAME

T = TypeVar("T")


def flag_type(parse: Callable[[str], Result[T, str]]) -> Callable[[object], T]:
    def convert(text: object) -> T:
        value = parse(str(text))
        if not is_successful(value):
            raise ValueError(value.failure())
        return value.unwrap()

    convert.__name__ = parse.__name__.removeprefix("parse_")
    return convert


duration = flag_type(parse_duration)


def period(text: str) -> float:
    """A duration that cannot be off."""
    if seconds := duration(text):
        return seconds
    raise ValueError("must be above 0, such as 10s")


def address(text: str) -> BindAddress | None:
    """`host:port` or `:port`; `0` is none."""
    if text.strip() in ("0", ""):
        return None
    host, colon, port = text.strip().rpartition(":")
    if not (colon and port.isascii() and port.isdigit() and int(port) < 65536):
        raise ValueError("expected an address such as :8081 or 127.0.0.1:8081, or 0 for none")
    return host.strip("[]"), int(port)


def url_path(text: str) -> str:
    """A path to serve, whose first slash may be left out."""
    path = "/" + text.strip().removeprefix("/")
    if any(each.isspace() or each in "{}" for each in path):
        raise ValueError(
            f"expected a path with no spaces or braces, such as /metrics, not {text!r}"
        )
    return path


def account(text: str) -> str:
    """The name of a service account or a Secret, or nothing."""
    if text and not OBJECT_NAME.accepts(text):
        raise ValueError(f"expected {OBJECT_NAME.expected}, not {text!r}")
    return text


def items(ctx: click.Context, param: click.Parameter, lists: tuple[str, ...]) -> tuple[str, ...]:
    """The items of a comma-separated flag, which may be repeated. Kubeflow's chart writes `""`."""
    return tuple(dict.fromkeys(",".join(lists).replace(",", " ").replace('"', " ").split()))


def ingress_hosts(
    ctx: click.Context, param: click.Parameter, lists: tuple[str, ...]
) -> tuple[str, ...]:
    entries = split_allowed_hosts(",".join(lists))
    for entry in entries:
        if not is_valid_entry(entry):
            raise click.BadParameter(
                "expected a host with no scheme or port, and optionally a path, such as "
                f"*.example.com or api.example.com/{{{{$appNamespace}}}}, not {entry!r}"
            )
    return entries


def numbers(text: str) -> tuple[float, ...]:
    """Histogram buckets."""
    return tuple(sorted({float(each) for each in text.split(",")}))


def properties(
    ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, str]:
    """`KEY=VALUE` pairs of Spark properties."""
    for pair in pairs:
        if not (pair.startswith("spark.") and "=" in pair):
            raise click.BadParameter(f"expected a pair such as spark.ui.port=4041, not {pair!r}")
    return dict(pair.partition("=")[::2] for pair in pairs)


def variables(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    """`NAME=VALUE` pairs, of the variables that `spark-submit` would read."""
    given = dict(pair.partition("=")[::2] for pair in pairs)
    if others := sorted(given.keys() - SUBMITTERS_VARIABLES):
        raise click.BadParameter(f"{others[0]} is none of {', '.join(SUBMITTERS_VARIABLES)}")
    return given
