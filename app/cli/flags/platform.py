"""The flags that the operator shares with other commands: the platform, and a run's links."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import click
import msgspec

from stoker.app.cli.flags.values import (
    account,
    flag_type,
    ingress_hosts,
    items,
    properties,
    variables,
)
from stoker.core.api.link_formats import LinkFormats, parse_url_format
from stoker.core.api.platform import SPARK_CONF_DIR, Platform
from stoker.core.kube.kinds import Json
from stoker.core.submission.python.index import parse_index

F = TypeVar("F", bound=Callable[..., Any])


class SwitchesCommand(click.Command):
    """A command with arguments, in which a bare switch never takes the next word as its value."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        switches = {
            name
            for each in self.params
            if isinstance(each, click.Option) and each.type is click.BOOL and not each.is_flag
            for name in each.opts
        }
        return super().parse_args(ctx, [f"{a}=true" if a in switches else a for a in args])


def _json_type(shape: Any, example: str) -> Callable[[str], Any]:
    def json(text: str) -> Any:
        try:
            return msgspec.json.decode(text or "null", type=shape | None)
        except msgspec.DecodeError as error:
            raise ValueError(f"{error}; for example {example}") from error

    return json


def option(flag: str, *names: str, **settings: Any) -> Callable[[F], F]:
    """An option that can also be set in the environment: `--a-b` is `STOKER_A_B`."""
    variable = "STOKER_" + flag.removeprefix("--").replace("-", "_").upper()
    return click.option(flag, *names, envvar=variable, show_envvar=True, **settings)


def listed(flag: str, help: str) -> Any:
    """An option whose value is a comma-separated list."""
    return option(flag, multiple=True, callback=items, metavar="A,B", help=help)


def switch(flag: str, *names: str, default: bool, help: str) -> Callable[[F], F]:
    """A boolean written as in Go: `--flag`, `--flag=true` or `--flag=false`."""
    return option(
        flag,
        *names,
        type=click.BOOL,
        is_flag=False,
        flag_value="true",
        default=str(default).lower(),
        show_default=True,
        help=help,
    )


_OPTIONS: tuple[Callable[[Any], Any], ...] = (
    option(
        "--spark-conf-dir",
        default="",
        metavar="FOLDER",
        help="A folder with spark-defaults.conf, log settings and pod templates for every job.",
    ),
    option(
        "--spark-default",
        multiple=True,
        callback=properties,
        metavar="KEY=VALUE",
        help="A Spark property for every job, under spark-defaults.conf. It may be repeated.",
    ),
    option(
        "--operator-env",
        multiple=True,
        callback=variables,
        metavar="NAME=VALUE",
        help="A variable that reaches jobs, such as HADOOP_CONF_DIR. `run` also reads its own.",
    ),
    switch(
        "--allow-image-and-account-conf",
        default=False,
        help="Let sparkConf name images and service accounts, as Kubeflow did before 2.5.2.",
    ),
    option(
        "--default-service-account",
        type=account,
        default="",
        help="The service account of a driver or a Connect server whose manifest names none.",
    ),
    option(
        "--python-index",
        type=flag_type(parse_index),
        default="",
        metavar="URL",
        help="The index of Python requirements, for a job whose namespace and manifest name none.",
    ),
    option(
        "--python-index-secret",
        type=account,
        default="",
        metavar="NAME",
        help="A Secret in each job's namespace, with the username and password for that index.",
    ),
    switch("--enable-ui-service", default=True, help="Give each run a Service for its web UI."),
    option(
        "--ingress-url-format",
        default="",
        help="Give each web UI an Ingress at this URL, such as "
        "{{$appName}}.{{$appNamespace}}.example.com.",
    ),
    option("--ingress-class-name", default="", help="The class of every Ingress."),
    option(
        "--ingress-tls",
        type=_json_type(tuple[Json, ...], '[{"hosts": ["*.example.com"], "secretName": "tls"}]'),
        help="The TLS entries of an Ingress whose manifest names none.",
    ),
    option(
        "--ingress-annotations",
        type=_json_type(dict[str, str], '{"cert-manager.io/cluster-issuer": "letsencrypt"}'),
        help="The annotations of an Ingress whose manifest names none.",
    ),
    option(
        "--allowed-ingress-hosts",
        multiple=True,
        callback=ingress_hosts,
        metavar="A,B",
        help="The hosts that a manifest's Ingresses may use, each with an optional path, such as "
        "*.{{$appNamespace}}.example.com. A lone * allows all.",
    ),
    listed(
        "--allowed-ingress-annotations",
        "Annotations that a manifest may put on an Ingress, besides those known to be safe. "
        "A key may end in *.",
    ),
    option(
        "--ui-httproute-parent-refs",
        type=_json_type(tuple[Json, ...], '[{"name": "web", "namespace": "gateways"}]'),
        help="Give each web UI an HTTPRoute on these Gateways, in place of an Ingress.",
    ),
    switch("--enable-driver-pdb", default=False, help="Honour spec.driverPodDisruptionBudget."),
    switch("--enable-batch-scheduler", default=False, help="Schedule a run's pods as a gang."),
    option(
        "--default-batch-scheduler",
        default="",
        help="The gang scheduler of a manifest that names none.",
    ),
    listed("--kube-scheduler-names", "Schedulers that run the coscheduling plugin."),
)


def platform_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the flags to a command's function, which gets them as one argument, `platform`."""

    @wraps(function)
    def with_platform(**values: Any) -> Any:
        environment = values.pop("operator_env")
        platform = Platform(
            conf_dir=values.pop("spark_conf_dir") or environment.get(SPARK_CONF_DIR, ""),
            defaults=values.pop("spark_default"),
            environment=environment,
            image_and_account_conf=values.pop("allow_image_and_account_conf"),
            default_service_account=values.pop("default_service_account"),
            python_index=values.pop("python_index"),
            python_index_secret=values.pop("python_index_secret"),
            ui_service=values.pop("enable_ui_service"),
            ingress_url_format=values.pop("ingress_url_format"),
            ingress_class_name=values.pop("ingress_class_name"),
            ingress_tls=values.pop("ingress_tls") or (),
            ingress_annotations=values.pop("ingress_annotations") or {},
            allowed_ingress_hosts=values.pop("allowed_ingress_hosts"),
            allowed_ingress_annotations=values.pop("allowed_ingress_annotations"),
            http_route_parents=values.pop("ui_httproute_parent_refs") or (),
            driver_pdb=values.pop("enable_driver_pdb"),
            batch_scheduler=values.pop("enable_batch_scheduler"),
            default_batch_scheduler=values.pop("default_batch_scheduler"),
            kube_scheduler_names=values.pop("kube_scheduler_names"),
        )
        _check_routes(platform)
        if platform.python_index_secret and not platform.python_index:
            raise click.UsageError("--python-index-secret needs --python-index")
        return function(platform=with_files(platform), **values)

    for add in reversed(_OPTIONS):
        add(with_platform)
    return with_platform


def _check_routes(platform: Platform) -> None:
    flag, parents = "--ui-httproute-parent-refs", platform.http_route_parents
    if not all(parent.get("name") for parent in parents):
        raise click.BadParameter("each entry needs the name of a Gateway", param_hint=flag)
    if parents and not (platform.ingress_url_format and platform.ui_service):
        raise click.UsageError(f"{flag} needs --ingress-url-format and --enable-ui-service")


def with_files(platform: Platform) -> Platform:
    if not (platform.conf_dir or platform.environment):
        return platform
    from stoker.adapters.conf_dir import ConfDirError, with_folders

    try:
        return with_folders(platform)
    except ConfDirError as error:
        raise click.UsageError(str(error)) from error


_LINK_OPTIONS: tuple[Callable[[Any], Any], ...] = (
    option(
        "--history-url-format",
        type=flag_type(parse_url_format),
        default="",
        help="A run's page in the history server, such as https://example.com/history/{{$appId}}/.",
    ),
    option(
        "--log-url-format",
        type=flag_type(parse_url_format),
        default="",
        help="A run's page in the log store, such as https://example.com/?pod={{$driverPod}}.",
    ),
)


def link_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the flags to a command's function, which gets them as one argument, `links`."""

    @wraps(function)
    def with_links(history_url_format: str, log_url_format: str, **values: Any) -> Any:
        return function(links=LinkFormats(history_url_format, log_url_format), **values)

    for add in reversed(_LINK_OPTIONS):
        add(with_links)
    return with_links
