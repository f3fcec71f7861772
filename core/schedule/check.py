"""Validates a schedule and its template up front, so that no problem waits for the first tick."""

from datetime import UTC, datetime, tzinfo
from math import inf

from msgspec import Struct, json
from msgspec.structs import replace
from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from stoker.core.api.application import Manifest, rendered_annotations
from stoker.core.api.defaults import with_defaults
from stoker.core.api.spark_policy import SparkPolicy
from stoker.core.api.validation import decode_checked
from stoker.core.application.policy import Policy, Precision, annotated
from stoker.core.application.spark_policies.in_force import fault_of, in_force
from stoker.core.application.spark_policies.next_run import breaches_of, defaults_for
from stoker.core.kube.kinds import Json
from stoker.core.kube.problems import Invalid, Problem
from stoker.core.kube.times import after
from stoker.core.schedule.cron import Timetable, parse_timetable, tick_after
from stoker.core.schedule.resource import Schedule, ScheduleSpec, split_zone, zone_name
from stoker.core.schedule.runs import precision_for, run_for
from stoker.core.submission.checks.check import name_problems
from stoker.core.submission.checks.defaults import faults_of_defaults
from stoker.core.submission.ingress.exposure import NO_INGRESS, NOT_INHERITED
from stoker.core.submission.render import plan_run, validate
from stoker.core.submission.run_ids import run_of
from stoker.core.submission.spark.settings import K8S_DRIVER

_POD_NAME = K8S_DRIVER + "pod.name"


class Checked(Struct, frozen=True):
    """A valid spec, and what follows from it."""

    spec: ScheduleSpec
    timetable: Timetable
    zone: tzinfo
    zone_and_expression: str
    """Stored in the ledger, to detect an edit of the timetable."""
    precision: Precision
    warnings: tuple[str, ...]


def check_schedule(
    schedule: Schedule, policy: Policy, now: datetime, policies: tuple[SparkPolicy, ...] = ()
) -> Result[Checked, Invalid]:
    return decode_checked(schedule.spec, ScheduleSpec).bind(
        lambda spec: _checked(schedule, spec, policy, now, policies)
    )


def _checked(
    schedule: Schedule,
    spec: ScheduleSpec,
    policy: Policy,
    now: datetime,
    policies: tuple[SparkPolicy, ...],
) -> Result[Checked, Invalid]:
    prefixed, expression = split_zone(spec.schedule)
    zone = zone_name(schedule)
    found = policy.find_zone(zone) or UTC
    parsed = parse_timetable(expression, found)
    problems = list(name_problems("metadata.name", schedule.meta.name))
    # Validate the same sample run in every decision, so that the cached result is reused.
    created = schedule.meta.creation_timestamp or now
    sample = run_for(schedule, spec.template, created, policy.timestamp_precision, zone=found)
    if not is_successful(parsed):
        problems.append(Problem("spec.schedule", parsed.failure()))
    elif tick_after(parsed.unwrap(), now) == after(now, inf):
        problems.append(Problem("spec.schedule", f"that time never comes in the zone {zone}"))
    if policy.find_zone(zone) is None:
        path = "spec.timeZone" if prefixed is None else "spec.schedule"
        problems.append(Problem(path, f'"{zone}" is not an IANA time zone such as Europe/Paris'))
    if spec.concurrency_policy not in ("", "Allow", "Forbid", "Replace"):
        problems.append(Problem("spec.concurrencyPolicy", "expected Allow, Forbid or Replace"))
    manifest = manifest_of_run(sample)
    breached: tuple[Problem, ...] = ()
    if policies:
        defaults = defaults_for(manifest, policies, policy.platform)
        notes = sample["metadata"].get("annotations", {})
        manifest = replace(
            manifest,
            spec=with_defaults(manifest.spec, defaults),
            annotations=rendered_annotations(notes, defaults),
        )
        breached = breaches_of(manifest, policies, annotated(notes, policy, defaults=defaults))
    faults = [
        Problem(_in_template(problem.path), problem.message)
        for problem in (*validate(manifest, policy.platform), *breached)
        # A run's name is invalid only if the schedule's name is, which is reported already.
        if problem.path != "metadata.name"
    ]
    of_defaults = faults_of_defaults(manifest, policy.platform) if faults else ()
    if of_policy := fault_of(in_force(policies, policy.platform)):
        of_defaults = (of_policy,)
    problems += () if of_defaults else faults
    if problems:
        return Failure(Invalid(tuple(problems)))
    timetable = parsed.unwrap()
    zone_and_expression = f"CRON_TZ={zone} {expression}"
    precision = precision_for(timetable, policy.timestamp_precision)
    whose = "namespace's" if of_policy else "operator's"
    waits = (f"runs wait until the {whose} defaults are fixed: {each}" for each in of_defaults)
    warnings = (
        *_limit_warnings(spec),
        *_name_warnings(spec.template),
        *_ingress_warnings(manifest, policy),
        *waits,
    )
    return Success(Checked(spec, timetable, found, zone_and_expression, precision, warnings))


def _name_warnings(template: Json) -> tuple[str, ...]:
    names = {
        "driver.podName": (template.get("driver") or {}).get("podName"),
        f"sparkConf[{_POD_NAME}]": (template.get("sparkConf") or {}).get(_POD_NAME),
    }
    return tuple(
        f"spec.template.{field}: every run's driver gets this name, so a run fails while an "
        "earlier run's driver pod exists; remove it"
        for field, name in names.items()
        if name
    )


def _ingress_warnings(manifest: Manifest, policy: Policy) -> list[str]:
    plan = plan_run(manifest, run_of(manifest.uid, 1, ""), policy.platform)
    warnings = plan.unwrap().warnings if is_successful(plan) else ()
    return [_in_template(each) for each in warnings if NO_INGRESS in each or NOT_INHERITED in each]


def _limit_warnings(spec: ScheduleSpec) -> list[str]:
    limits = {
        "spec.successfulRunHistoryLimit": spec.successful_run_history_limit,
        "spec.failedRunHistoryLimit": spec.failed_run_history_limit,
    }
    said = "a negative limit counts as 0, so no such run is kept"
    return [f"{path}: {said}" for path, limit in limits.items() if limit < 0]


def manifest_of_run(run: Json) -> Manifest:
    """What rendering needs of a run that does not exist yet."""
    meta = run["metadata"]
    spec = json.encode(run["spec"])
    marks, notes = tuple(meta["labels"].items()), rendered_annotations(meta.get("annotations", {}))
    return Manifest(meta["name"], meta["namespace"], "", marks, spec, notes)


def _in_template(path: str) -> str:
    path = path.replace(", spec.", ", spec.template.")
    return "spec.template" + path.removeprefix("spec") if path.startswith("spec") else path
