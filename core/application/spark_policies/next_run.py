"""The defaults that an application's next run takes, and whether the policies let it start.

A run keeps the defaults that it started with, which the ledger has. `Application.defaults` holds
the current ones, for the next run and for checking an edit.
"""

from msgspec import json
from msgspec.structs import replace
from returns.pipeline import is_successful

from stoker.core.api.application import (
    ANY_MANIFEST,
    Application,
    Manifest,
    as_started,
    has_lost_defaults,
    manifest_as_asked,
    manifest_of,
    with_default_restarts,
)
from stoker.core.api.defaults import NO_DEFAULTS, Defaults, fields_of, with_defaults, with_fields
from stoker.core.api.namespace_rules import NamespaceRules
from stoker.core.api.platform import Platform
from stoker.core.api.spark_policy import SparkPolicy
from stoker.core.application.policy import Policy, policy_for
from stoker.core.application.spark_policies.in_force import (
    INVALID_POLICY,
    InForce,
    fault_of,
    in_force,
)
from stoker.core.application.spark_policies.limits import (
    MAX_EXECUTORS,
    breaches,
    demand_of,
    executor_cap,
    memory_cap,
)
from stoker.core.application.spark_policies.precedence import yielding_to
from stoker.core.application.starting.unrecorded_run import next_run
from stoker.core.kube.conditions import Finding
from stoker.core.kube.merging import merged
from stoker.core.kube.problems import Invalid, Problem
from stoker.core.kube.remembering import LARGEST_REMEMBERED, cached
from stoker.core.submission.conf import conf_of, origins
from stoker.core.submission.plan import Plan
from stoker.core.submission.render import plan_run, validate
from stoker.core.submission.run_ids import ANY_RUN
from stoker.core.submission.shapes import readable_spec

BREACHED = "PolicyBreached"
AWAITS_POLICY = "waiting for a change to the manifest or to the namespace's SparkPolicy: "
AWAITS_VALID_POLICY = "waiting for the namespace's SparkPolicy to be fixed: "
"""How the reasons for such waits begin."""
_UNREAD = "the operator cannot read it, and the status has only a redacted copy of its defaults"


def defaults_for(
    manifest: Manifest, policies: tuple[SparkPolicy, ...], platform: Platform
) -> Defaults:
    """What these policies give a manifest that has no defaults yet."""
    rules = in_force(policies, platform)
    defaults = rules.defaults
    if defaults.spec:
        fit = _remembered if len(manifest.spec) <= LARGEST_REMEMBERED else _fitted
        defaults = fit(manifest.spec, manifest.labels, defaults.spec)
        defaults = replace(defaults, annotations=rules.defaults.annotations)
    return _with_executor_cap(manifest, defaults, rules, platform)


def _fitted(spec: bytes, labels: tuple[tuple[str, str], ...], fields: str) -> Defaults:
    manifest = replace(ANY_MANIFEST, labels=labels, spec=spec)
    return with_fields(NO_DEFAULTS, yielding_to(manifest, Defaults(spec=fields)))


# Cached, since every decision on an application needs it.
_remembered = cached(_fitted, most=64)


def _with_executor_cap(
    manifest: Manifest, defaults: Defaults, rules: InForce, platform: Platform
) -> Defaults:
    if not any(each.max_executors for each in rules.limits.values()):
        return defaults
    manifest = replace(manifest, spec=with_defaults(manifest.spec, defaults))
    spec = readable_spec(manifest)
    if spec is None or MAX_EXECUTORS in origins(manifest, spec):
        return defaults
    cap = executor_cap(conf_of(manifest, spec, platform), rules.limits)
    return (
        with_fields(defaults, merged(fields_of(defaults), {"sparkConf": cap})) if cap else defaults
    )


def with_current_defaults(
    app: Application, rules: NamespaceRules, platform: Platform
) -> Application:
    """While the policies are bad or unknown, the last run's defaults stand in."""
    if not (rules.policies or (rules.knows_policies and app.status.ledger.defaults)):
        return app
    if in_force(rules.policies, platform).faults:
        return app
    written = manifest_as_asked(replace(app, defaults=NO_DEFAULTS))
    return with_default_restarts(
        replace(app, defaults=defaults_for(written, rules.policies, platform))
    )


def policy_for_next_run(app: Application, rules: NamespaceRules, policy: Policy) -> Policy:
    """The policy, with the current default annotations in place of the last run's."""
    if app.defaults is None:
        return policy
    return with_memory_cap(policy_for(app, policy.flags or policy), rules)


def with_memory_cap(policy: Policy, rules: NamespaceRules) -> Policy:
    cap = rules.policies and memory_cap(in_force(rules.policies, policy.platform).limits)
    return replace(policy, flags=policy.flags or policy, max_pod_memory=cap) if cap else policy


def breaches_of(
    manifest: Manifest, policies: tuple[SparkPolicy, ...], policy: Policy
) -> tuple[Problem, ...]:
    """The limits that a run of the manifest would exceed. An invalid manifest has no run."""
    plan = plan_run(manifest, ANY_RUN, policy.platform).value_or(None)
    return () if plan is None else _breaches_in(plan, manifest, policies, policy)


def _breaches_in(
    plan: Plan, manifest: Manifest, policies: tuple[SparkPolicy, ...], policy: Policy
) -> tuple[Problem, ...]:
    demand = demand_of(plan, json.decode(manifest.spec), policy.priority)
    return breaches(demand, in_force(policies, policy.platform).limits)


def wait_reason(found: Finding) -> str:
    """Only a breach can be put right in the manifest."""
    return (AWAITS_POLICY if found.reason == BREACHED else AWAITS_VALID_POLICY) + found.message


def objection(app: Application, rules: NamespaceRules, policy: Policy) -> Finding | None:
    """Why the policies do not let the next run start. The app must have its current defaults."""
    if not rules.policies and app.defaults is None:
        return Finding(False, INVALID_POLICY, _UNREAD) if has_lost_defaults(app) else None
    if fault := fault_of(in_force(rules.policies, policy.platform)):
        return Finding(False, INVALID_POLICY, str(fault))
    manifest, run = manifest_of(app), next_run(app)
    plan = plan_run(manifest, run, policy.platform)
    if is_successful(plan):
        problems = _breaches_in(plan.unwrap(), manifest, rules.policies, policy)
    else:
        # If the last run's defaults would do, it is the policies that have changed for the worse.
        was_valid = app.status.ledger.run and not validate(
            manifest_of(as_started(app)), policy.platform
        )
        problems = plan.failure().problems if was_valid else ()
    return Finding(False, BREACHED, str(Invalid(problems))) if problems else None
