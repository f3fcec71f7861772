"""One policy per application, from the operator's flags, its annotations and its queue.

The fields of `Policy` are the table of settings. A row gives a setting's type, flag, form, help
and default, and whether an annotation may override it; the command line and the manual read it.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, tzinfo
from typing import Annotated, Any, Literal, get_type_hints

from msgspec import Struct, structs
from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from stoker.core.api.annotations import EVERY, PREFIX, PYTHON_REQUIREMENTS, SECRET_CONF
from stoker.core.api.application import Application, defaults_of
from stoker.core.api.defaults import NO_DEFAULTS, Defaults
from stoker.core.api.link_formats import LinkFormats
from stoker.core.api.platform import Platform
from stoker.core.api.status import State, Status
from stoker.core.application import kueue
from stoker.core.kube.arguments import MOST_GROWTH, check_fields
from stoker.core.kube.decoding import decode
from stoker.core.kube.frozen import EMPTY
from stoker.core.kube.problems import Problem, first_warnings
from stoker.core.kube.schemas import hint
from stoker.core.kube.times import parse_duration
from stoker.core.submission.sizing import MEMORY_LIMIT, limit_in_bytes
from stoker.core.submission.spark.settings import FACTOR, MIB

_WHOLE_NUMBER = 'expected a whole number such as "5"'
Precision = Literal["nanos", "micros", "millis", "seconds", "minutes"]
FindZone = Callable[[str], tzinfo | None]


def parse_integer(text: str) -> Result[int, str]:
    """A whole number of either sign."""
    if re.fullmatch(r"[-+]?[0-9]{1,18}", text.strip()):
        return Success(int(text))
    return Failure(_WHOLE_NUMBER)


def parse_count(text: str) -> Result[int, str]:
    """A whole number that is not negative."""
    return parse_integer(text).bind(lambda n: Success(n) if n >= 0 else Failure(_WHOLE_NUMBER))


def parse_limit(text: str) -> Result[int | None, str]:
    """A count, or `none`."""
    return Success(None) if text.strip() == "none" else parse_count(text)


def parse_switch(text: str) -> Result[bool, str]:
    return decode(text.strip().encode(), bool).alt(lambda _: "expected true or false")


def parse_factor(text: str) -> Result[float, str]:
    """What to multiply a size by."""
    if FACTOR.accepts(text.strip()) and 1 <= float(text) <= MOST_GROWTH:
        return Success(float(text))
    return Failure(f'expected a number from 1 to {MOST_GROWTH}, such as "1.5"')


def parse_size(text: str) -> Result[int, str]:
    """MiB, from a size with a unit, or from 0."""
    size = limit_in_bytes(text) // MIB
    if text.strip() == "0" or (size and not text.strip().isdigit()):
        return Success(size)
    return Failure(f"expected {MEMORY_LIMIT.expected}")


def _only_utc(name: str) -> tzinfo | None:
    return UTC if name == "UTC" else None


class Setting(Struct, frozen=True):
    """How people set one field of a Policy: as `--NAME`, and maybe as `stoker.dev/NAME`."""

    parse: Callable[[str], Result[Any, str]]
    help: str
    annotation: bool = False
    name: str = ""
    """By default it is the name of the field, with hyphens for underscores."""


class Policy(Struct, frozen=True, kw_only=True):
    """Everything that decisions take from outside the spec. Durations are seconds; 0 is off."""

    executor_cap: Annotated[
        int,
        Setting(
            parse_integer,
            "The most entries in status.executorState; 0 or less for no cap.",
            name="max-tracked-executor-per-app",
        ),
    ] = 1000
    max_retry_wait: Annotated[
        float, Setting(parse_duration, "The cap on the growing wait before a retry.")
    ] = 300
    default_time_to_live: Annotated[
        int,
        Setting(
            parse_count,
            "The time to live of an application that sets none; 0 for none.",
            name="default-time-to-live-seconds",
        ),
    ] = 0
    pods_ready_timeout: Annotated[
        float, Setting(parse_duration, "Requeue a run that is not ready by then.", annotation=True)
    ] = 0
    requeue_backoff_base: Annotated[
        float, Setting(parse_duration, "The first requeue's wait, which doubles.", annotation=True)
    ] = 60
    requeue_backoff_limit: Annotated[
        int | None,
        Setting(
            parse_limit, "Fail after this many requeues; `none` for no limit.", annotation=True
        ),
    ] = None
    driver_start_deadline: Annotated[
        float,
        Setting(parse_duration, "Fail a driver that has not started by then.", annotation=True),
    ] = 0
    force_delete_after: Annotated[
        float, Setting(parse_duration, "Force a pod that long past its grace period.")
    ] = 0
    reset_retries_after: Annotated[
        float, Setting(parse_duration, "A run this long restores the retries.", annotation=True)
    ] = 0
    disruption_retries: Annotated[
        int,
        Setting(parse_count, "Reruns for drivers that the cluster takes away.", annotation=True),
    ] = 0
    run_deadline: Annotated[
        float,
        Setting(
            parse_duration,
            "Fail a run, or end a Connect server, that has lasted this long.",
            annotation=True,
        ),
    ] = 0
    collector: Annotated[
        bool,
        Setting(
            parse_switch,
            "Sample each running driver's REST API, for its progress, stalls and use of memory.",
            name="enable-collector",
        ),
    ] = True
    stall_timeout: Annotated[
        float, Setting(parse_duration, "Fail a run that has stalled this long.", annotation=True)
    ] = 0
    idle_timeout: Annotated[
        float,
        Setting(
            parse_duration, "End a Connect server that has run no job this long.", annotation=True
        ),
    ] = 0
    right_size: Annotated[
        bool,
        Setting(
            parse_switch,
            "Shrink a recurring job's memory and executors to what its runs have needed.",
            annotation=True,
        ),
    ] = False
    memory_growth: Annotated[
        float,
        Setting(
            parse_factor,
            "Multiply the memory that ran out by this for the next retry; 1 for never.",
            annotation=True,
        ),
    ] = 1
    memory_ceiling: Annotated[
        int,
        Setting(
            parse_size, "The most memory that one pod may grow to; 0 for no limit.", annotation=True
        ),
    ] = 0
    """In MiB."""
    queue: Annotated[
        bool,
        Setting(
            parse_switch,
            "Make a run wait until it fits in its namespace's quotas.",
            name="enable-queue",
        ),
    ] = True
    priority: Annotated[
        int, Setting(parse_integer, "A higher one is earlier in the queue.", annotation=True)
    ] = 0
    queue_timeout: Annotated[
        float,
        Setting(parse_duration, "Fail a run that has queued this long.", annotation=True),
    ] = 0
    excerpts: Annotated[
        bool,
        Setting(
            parse_switch,
            "Look for the cause in a failed pod's log, termination message and exit exception.",
            name="enable-excerpts",
        ),
    ] = True
    quote_errors: Annotated[
        bool,
        Setting(
            parse_switch,
            "Store a failed job's own message, redacted, in its status and events.",
            annotation=True,
        ),
    ] = False
    platform: Platform = Platform()
    links: LinkFormats = LinkFormats()
    timestamp_precision: Precision = "nanos"
    """Of the time in a scheduled run's name."""
    find_zone: FindZone = _only_utc
    """Gives a time zone by name, for schedules. The core cannot read the zone database itself."""
    dry_runs: bool = False
    """Whether decisions may hold a `DryRun` step. A client must send its request's query."""

    driver_finalizer: bool = False
    """Whether drivers get the finalizer. A controller must then also release the pods of deleted
    applications, as the operator does with `release_orphans`."""

    max_pod_memory: int = 0
    """The limit of the namespace's SparkPolicies, in MiB, at which memory stops growing."""

    secret_conf: bool = False
    """Whether the application has, or its latest run had, conf values from Secrets."""

    # What an outside queue needs. They have no flags; `kueue.POLICY` says what each is for.
    silent_until_admitted: bool = False
    sizes_in_spec: bool = False
    edits_rerun_finished: bool = True
    executors_counted_in_map: bool = False
    state_after_refusal: State = State.SUBMISSION_FAILED

    flags: "Policy | None" = None
    """The policy before an application's annotations and queue changed it."""
    annotations: tuple[tuple[str, str], ...] = ()
    """The annotations that are in force, sorted by key, for the ledger to keep."""
    problems: tuple[Problem, ...] = ()
    """Annotations that could not be read, and were left at their last value or the flag's."""
    warnings: tuple[str, ...] = ()
    """A warning for each annotation that has no effect."""

    def __post_init__(self) -> None:
        check_fields(self)


SETTINGS: Mapping[str, Setting] = {
    field: structs.replace(setting, name=setting.name or field.replace("_", "-"))
    for field, hint in get_type_hints(Policy, include_extras=True).items()
    for setting in getattr(hint, "__metadata__", ())
}
"""Each setting, by the name of its field."""

ANNOTATED = {PREFIX + each.name: field for field, each in SETTINGS.items() if each.annotation}
_KNOWN = {*ANNOTATED, *EVERY}
_CEILING = PREFIX + SETTINGS["memory_ceiling"].name
_QUEUE_TIMEOUT = PREFIX + SETTINGS["queue_timeout"].name
_ONLY_FOR_SERVERS = (PREFIX + SETTINGS["idle_timeout"].name,)
NOT_FOR_SERVERS = (
    PYTHON_REQUIREMENTS,
    *(PREFIX + SETTINGS[field].name for field in ("stall_timeout", "right_size")),
)

AIRFLOW_LABEL = "spark_kubernetes_operator"
AIRFLOW_QUEUE_TIMEOUT = 480
"""Airflow's operator gives up after 600 s and leaves the application, and its task's retry creates
another. If the first one were still waiting by then, both would run."""
_AIRFLOW_KEY = f'"{AIRFLOW_LABEL}":'.encode()


def policy_for(app: Application, flags: Policy) -> Policy:
    """The flags, as this application's annotations, defaults and queue change them."""
    policy = annotated(app.annotations, flags, app.status.ledger.annotations, defaults_of(app))
    changes: dict[str, Any] = {}
    if SECRET_CONF in app.annotations or app.status.ledger.secret_conf:
        changes["secret_conf"] = True
    if is_airflows(app) and _QUEUE_TIMEOUT not in app.annotations.keys() & dict(policy.annotations):
        changes["queue_timeout"] = min(policy.queue_timeout or math.inf, AIRFLOW_QUEUE_TIMEOUT)
    warnings = without_effect(app.annotations, _ONLY_FOR_SERVERS, "an application")
    if kueue.queue_of(app):
        warnings += kueue.growth_warnings(policy.memory_growth)
        changes |= kueue.POLICY
    if warnings:
        changes["warnings"] = policy.warnings + warnings
    return structs.replace(policy, flags=flags, **changes) if changes else policy


def without_effect(
    annotations: Mapping[str, str], keys: tuple[str, ...], kind: str
) -> tuple[str, ...]:
    """A warning for each of these annotations that an object of another kind has."""
    found = (key for key in keys if key in annotations)
    return tuple(f"metadata.annotations[{key}]: has no effect on {kind}" for key in found)


def is_airflows(app: Application) -> bool:
    """Airflow's operator puts its label on the driver, and in some versions on the application."""
    return AIRFLOW_LABEL in app.labels or _AIRFLOW_KEY in app.spec


def may_store_quotes(policy: Policy) -> bool:
    """Whether the status may hold the job's own text. Otherwise it holds only facts."""
    return policy.excerpts and policy.quote_errors and not policy.secret_conf


def annotated(
    annotations: Mapping[str, str],
    flags: Policy,
    last: Mapping[str, str] = EMPTY,
    defaults: Defaults = NO_DEFAULTS,
) -> Policy:
    """The flags, as these annotations change them. One that cannot be read keeps its `last`."""
    if defaults.annotations:
        annotations, last = (
            {**defaults.annotations, **annotations},
            {**defaults.annotations, **last},
        )
    ours = annotations and any(key.startswith(PREFIX) for key in annotations)
    if not (ours or flags.flags or flags.problems or flags.warnings):
        return flags
    changes, in_force, problems = {}, [], []
    for key in sorted(annotations.keys() & ANNOTATED.keys()):
        text = annotations[key]
        if not is_successful(parsed := _parse(key, text)):
            problems.append(Problem(f"metadata.annotations[{key}]", parsed.failure()))
            text = last.get(key, "")
            parsed = _parse(key, text)
        if is_successful(parsed):
            changes[ANNOTATED[key]] = parsed.unwrap()
            in_force.append((key, text))
    if _CEILING in annotations and "memory_ceiling" not in changes:
        # The user meant to set a ceiling and it cannot be read, so memory must not grow.
        changes["memory_growth"] = 1
    return structs.replace(
        flags,
        flags=flags if changes else None,
        annotations=tuple(in_force),
        problems=tuple(problems),
        warnings=first_warnings(_unknown(annotations)),
        **changes,
    )


def _parse(key: str, text: str) -> Result[Any, str]:
    return SETTINGS[ANNOTATED[key]].parse(text)


def _unknown(annotations: Mapping[str, str]) -> Iterator[str]:
    for key in sorted(annotations.keys() - _KNOWN):
        if key.startswith(PREFIX):
            names = [each.removeprefix(PREFIX) for each in sorted(_KNOWN)]
            near = hint(key.removeprefix(PREFIX), names)
            yield f"metadata.annotations[{key}]: is none of Stoker's, and has no effect{near}"


def flags_to_record(policy: Policy) -> dict[str, float]:
    """The numbers in which the operator's flags differ from their defaults."""
    usual = structs.asdict(Policy())
    flags = structs.asdict(policy.flags or policy)
    numbers = {name: value for name, value in flags.items() if type(value) in (int, float)}
    return {name: value for name, value in numbers.items() if value != usual[name]}


def recorded_flags(status: Status) -> Policy:
    """The flags under which the latest run was submitted, for a client that cannot see them."""
    flags = {name: int(n) if n == int(n) else n for name, n in status.ledger.flags.items()}
    return decode(flags, Policy).value_or(Policy())
