"""Which mutants the arguments of `make mutate` stand for."""

import re
from difflib import get_close_matches
from pathlib import Path

SOURCE = Path("src/stoker/core")
PACKAGE = "stoker.core."

POLICIES = (
    "api.defaults",
    "api.limits",
    "kube.merging",
    "application.spark_policies.in_force",
    "application.spark_policies.limits",
    "application.spark_policies.next_run",
    "application.spark_policies.precedence",
    "application.stopping.clean_up",
    "application.status.completion",
    "application.stopping.deadlines",
    "application.stopping.deletion",
    "application.status.builder",
    "application.starting.edits",
    "application.executors.executor_cap",
    "application.executors.executor_deaths",
    "application.executors.executor_id",
    "application.executors.executor_sets",
    "application.executors.executor_timeline",
    "application.executors.executor_tracking",
    "application.failures.exit_order",
    "application.stopping.failed_executors",
    "application.stopping.finalizer",
    "application.kueue",
    "application.starting.launch",
    "application.lifecycle",
    "application.retries.memory_growth",
    "application.executors.memory_limit",
    "application.starting.ownership",
    "application.starting.pacing",
    "application.executors.readiness",
    "application.retries.requeue",
    "application.status.restore",
    "application.stopping.record_wait",
    "application.retries.retry",
    "application.stopping.run_deadline",
    "application.starting.run_record",
    "application.starting.schedule_holds",
    "application.status.up_to_date",
    "application.status.status_repair",
    "application.status.status_size",
    "application.status.takeover",
    "application.stopping.teardown",
    "application.stopping.time_to_live",
    "application.starting.unrecorded_run",
    "application.status.usage",
    "application.failures.outcome",
    "application.sampling.measuring",
    "application.sampling.requests",
    "application.sampling.rest_api",
    "application.sampling.running",
    "application.sampling.samples",
    "application.sampling.stalls",
    "application.sampling.storing",
    "application.sampling.sums",
    "application.sampling.target",
    "application.sizing.advice",
    "application.sizing.history",
    "application.sizing.next_size",
    "application.sizing.repeats",
    "application.sizing.sizes",
    "api.run_size",
    "connect.idle",
    "application.starting.needs",
    "application.starting.queueing",
    "namespace.admission",
    "namespace.jobs",
    "namespace.record_days",
    "namespace.record_entries",
    "namespace.record_keeping",
    "namespace.record_size",
    "namespace.record_writing",
    "namespace.room",
    "namespace.turns",
    "kube.charges",
    "kube.quotas",
    "effects.cache",
    "effects.pass_results",
    "effects.passes",
    "effects.timeouts",
    "effects.status_writes",
    "kube.pod_size",
    "kube.restores",
    "reports.held_pods",
    "reports.series",
    "reports.severity",
    "application.reports.troubles",
    "connect.reports",
    "schedule.reports",
    "schedule.backfill",
    "schedule.backfill_request",
    "schedule.concurrency",
    "schedule.builder",
    "schedule.holds",
    "schedule.lifecycle",
    "schedule.outcomes",
    "schedule.serving",
    "schedule.ticks",
    "submission.ingress.ingress_rules",
    "submission.ingress.ingress_urls",
    "submission.pods.secret_conf",
)
"""The modules that allow no survivor."""


def modules_in(folder):
    files = (file.relative_to(folder) for file in folder.rglob("*.py") if file.stem != "__init__")
    return sorted(".".join(file.with_suffix("").parts) for file in files)


def module_of(mutant):
    """The module of a mutant's name, or of a pattern for names."""
    return mutant.removeprefix(PACKAGE).rpartition(".")[0]


def patterns_for(arguments, modules, survivors):
    """Patterns for mutmut. Raises ValueError for an argument that names nothing, or too much."""
    patterns = []
    for argument in arguments:
        if argument == "policies":
            patterns += map(_all_of, POLICIES)
        elif argument == "survivors":
            if not survivors:
                raise ValueError("the last run left no survivors")
            patterns += survivors
        elif "__mutmut_" in argument and module_of(argument) in modules:
            patterns.append(PACKAGE + argument.removeprefix(PACKAGE))
        else:
            patterns.append(_all_of(_module_named(argument, modules)))
    return list(dict.fromkeys(patterns))


def _all_of(module):
    return f"{PACKAGE}{module}.x*"


def _module_named(name, modules):
    """Any folder may be left out of the name, as in `application.retry`."""
    pattern = re.compile(r"(.*\.)?" + r"\.(.*\.)?".join(map(re.escape, name.split("."))))
    found = [module for module in modules if pattern.fullmatch(PACKAGE + module)]
    if len(found) > 1:
        raise ValueError(f"{name} could be {' or '.join(found)}")
    if not found:
        close = get_close_matches(name, {*modules, *(each.split(".")[-1] for each in modules)}, 1)
        hint = f"; did you mean {close[0]}?" if close else ""
        raise ValueError(f"the core has no module {name}{hint}")
    return found[0]
