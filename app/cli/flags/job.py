"""The flags that stand in for the manifest of a Python file or a jar."""

from collections.abc import Callable
from functools import wraps
from os.path import relpath
from typing import Any

import click
from msgspec.structs import fields

from stoker.app.cli.printing import say
from stoker.core.submission.shipping.flags import INSTEAD_OF, JobFlags

_SEPARATE = "Put `--` before any flag that is for the job itself."
_MAPS = ("conf", "env", "label", "annotation")
_COUNT = click.IntRange(1, 2**31 - 1)


class JobCommand(click.Command):
    """`spark-submit` gives the job all that follows its file, and here flags may follow it too."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = list(args)
        try:
            rest = super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            if instead := INSTEAD_OF.get(error.option_name):
                raise click.UsageError(f"{error.option_name}: {instead}", ctx) from error
            raise click.UsageError(f"{error.format_message()} {_SEPARATE}", ctx) from error
        except click.BadParameter as error:
            if error.param and error.param.name == "output":
                raise click.UsageError(f"{error.format_message()} {_SEPARATE}", ctx) from error
            raise
        own = list(ctx.params.get("arguments") or ())
        if own and "--" not in words and words[-len(own) :] != own and not ctx.resilient_parsing:
            say(f"The job's arguments are: {' '.join(own)}. {_SEPARATE}", err=True)
        return rest


def local_or_uri(path: str) -> str:
    """A path of this machine becomes a relative one, which is how a manifest names a local file."""
    return path if "://" in path or path.startswith("local:") else relpath(path)


def _items(ctx: click.Context, param: click.Parameter, lists: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(filter(None, (each.strip() for listed in lists for each in listed.split(","))))


def _paths(ctx: click.Context, param: click.Parameter, lists: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(local_or_uri, _items(ctx, param, lists)))


def _pairs(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> tuple[str, ...]:
    if malformed := [each for each in pairs if "=" not in each[1:]]:
        raise click.BadParameter(f"{malformed[0]!r} is not KEY=VALUE")
    return pairs


def _listed(flag: str, metavar: str, help: str, callback: Any = _paths) -> Callable[[Any], Any]:
    return click.option(flag, multiple=True, callback=callback, metavar=f"{metavar},...", help=help)


def _mapped(*flags: str, help: str) -> Callable[[Any], Any]:
    return click.option(*flags, multiple=True, callback=_pairs, metavar="KEY=VALUE", help=help)


_OPTIONS: tuple[Callable[[Any], Any], ...] = (
    click.argument("arguments", nargs=-1),
    click.option("--image", help="The Spark image in which a Python file or a jar runs."),
    click.option("--name", help="Default: the file's."),
    click.option("--class", "main_class", metavar="CLASS", help="A jar's main class."),
    click.option(
        "--service-account", help="Default: the platform's, or else `spark` or a chart's."
    ),
    _listed("--requirements", "FILE", "A requirements file or a pyproject.toml to install."),
    click.option("--no-imports", is_flag=True, help="Ship only the files that you name."),
    _listed("--py-files", "PATH", "Folders, wheels, zips or modules to import."),
    _listed("--files", "FILE", "Files for the job to read."),
    _listed("--jars", "FILE", "Jars for the class path."),
    _listed("--archives", "FILE", "Archives to unpack in each working directory."),
    _listed("--packages", "GROUP:NAME:VERSION", "Maven packages.", _items),
    _listed("--exclude-packages", "GROUP:NAME", "Their dependencies to leave out.", _items),
    _listed("--repositories", "URL", "More Maven repositories.", _items),
    click.option("--driver-cores", type=_COUNT, metavar="N"),
    click.option("--driver-memory", metavar="SIZE", help="Such as 2g."),
    click.option("--executor-cores", type=_COUNT, metavar="N"),
    click.option("--executor-memory", metavar="SIZE", help="Such as 8g."),
    click.option("--num-executors", type=_COUNT, metavar="N"),
    click.option(
        "--retries", type=click.IntRange(0, 2**31 - 1), metavar="N", help="After a failed run."
    ),
    _mapped("-c", "--conf", help="A Spark property."),
    _mapped("--env", help="A variable of the driver and the executors."),
    _mapped("--label", help="A label of the job and its pods."),
    _mapped("--annotation", help="Such as stoker.dev/run-deadline=2h, or run-deadline=2h."),
)


def job_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add the flags to a command's function, which gets them as one argument, `flags`."""

    @wraps(function)
    def with_flags(**values: Any) -> None:
        given = {
            each.name: values.pop(each.name) for each in fields(JobFlags) if each.name in values
        }
        given |= {name: dict(each.split("=", 1) for each in given[name]) for name in _MAPS}
        function(flags=JobFlags(**given), **values)

    for add in reversed(_OPTIONS):
        add(with_flags)
    return with_flags
