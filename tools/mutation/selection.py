"""Which mutants the arguments of `make mutate` stand for."""

from difflib import get_close_matches
from pathlib import Path

SOURCE = Path("src/stoker/core")
PACKAGE = "stoker.core."

POLICIES = (
    "api.limits",
    "application.awaiting_restore",
    "application.clean_up",
    "application.completion",
    "application.deadlines",
    "application.deletion",
    "application.draft",
    "application.edits",
    "application.executor_cap",
    "application.executor_deaths",
    "application.executor_id",
    "application.executor_sets",
    "application.executor_timeline",
    "application.executor_tracking",
    "application.exit_order",
    "application.finalizer",
    "application.kueue",
    "application.launch",
    "application.lifecycle",
    "application.memory_growth",
    "application.memory_limit",
    "application.ownership",
    "application.readiness",
    "application.requeue",
    "application.restore",
    "application.retry",
    "application.run_deadline",
    "application.run_record",
    "application.status_repair",
    "application.status_size",
    "application.takeover",
    "application.teardown",
    "application.time_to_live",
    "application.unrecorded_run",
    "application.usage",
    "application.verdict",
    "effects.cache",
    "effects.passes",
    "kube.restores",
    "reports.held_pods",
    "reports.troubles",
    "schedule.backfill",
    "schedule.backfill_actions",
    "schedule.backfill_request",
    "schedule.concurrency",
    "schedule.draft",
    "schedule.history",
    "schedule.holds",
    "schedule.lifecycle",
    "schedule.outcomes",
    "schedule.planning",
    "schedule.recording",
    "schedule.serving",
    "schedule.ticks",
    "submission.ingress_rules",
    "submission.ingress_urls",
    "submission.secret_conf",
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
    found = [module for module in modules if f".{PACKAGE}{module}".endswith(f".{name}")]
    if len(found) > 1:
        raise ValueError(f"{name} could be {' or '.join(found)}")
    if not found:
        close = get_close_matches(name, {*modules, *(each.split(".")[-1] for each in modules)}, 1)
        hint = f"; did you mean {close[0]}?" if close else ""
        raise ValueError(f"the core has no module {name}{hint}")
    return found[0]
