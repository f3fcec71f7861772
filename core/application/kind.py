"""Describes the SparkApplication to the rest of Stoker."""

from collections.abc import Sequence
from datetime import datetime

from returns.result import Failure, Result

from stoker.core.api.application import Application, decode_application, manifest_of
from stoker.core.api.installation import Right, rights_for_pods, rights_to_queue
from stoker.core.api.namespace_rules import NamespaceRules
from stoker.core.api.reports import SAMPLE_UID, Explanation, Preview
from stoker.core.api.schema import column
from stoker.core.api.spark_policy import SparkPolicy
from stoker.core.api.spec import Spec
from stoker.core.api.status import Status
from stoker.core.api.usage import Usage, known_total
from stoker.core.application.embedding import render
from stoker.core.application.lifecycle import decide
from stoker.core.application.policy import Policy, policy_for
from stoker.core.application.reports.diagnosis import logs_to_explain
from stoker.core.application.reports.explain import decision_from_lists, explain
from stoker.core.application.reports.other_manager import left_to_manager, manager_warnings
from stoker.core.application.reports.progress import application_state, exit_code, log_source
from stoker.core.application.reports.troubles import application_trouble
from stoker.core.application.sampling.target import driver_target
from stoker.core.application.spark_policies.in_force import fault_of, in_force
from stoker.core.application.spark_policies.next_run import breaches_of, with_current_defaults
from stoker.core.application.starting.pacing import awaits_first_submission
from stoker.core.application.status.usage import live_usage
from stoker.core.application.stopping.finalizer import release_all, release_orphans
from stoker.core.effects.observed import Observed
from stoker.core.kube import labels
from stoker.core.kube.events import Event
from stoker.core.kube.kinds import (
    APPLICATION,
    CLAIM,
    COSCHEDULING_GROUP,
    DISRUPTION_BUDGET,
    EVENT,
    HTTP_ROUTE,
    INGRESS,
    POD,
    RECORD,
    SERVICE,
    VOLCANO_GROUP,
)
from stoker.core.kube.problems import Invalid
from stoker.core.subject_kind import SubjectKind


def _rights(flags: Policy) -> list[Right]:
    rights = [*rights_for_pods(), Right("patch", APPLICATION), Right("delete", APPLICATION)]
    rights += [Right("patch", POD, "resize"), Right("list", EVENT)]
    rights += [Right(verb, RECORD) for verb in ("get", "list", "create", "update")]
    rights += rights_to_queue() if flags.queue else []
    rights += [Right("get", POD, "log")] if flags.excerpts else []
    rights += [Right(verb, INGRESS) for verb in ("create", "patch", "delete")]
    created = [DISRUPTION_BUDGET] if flags.platform.driver_pdb else []
    created += [VOLCANO_GROUP, COSCHEDULING_GROUP] if flags.platform.batch_scheduler else []
    created += [HTTP_ROUTE] if flags.platform.http_route_parents else []
    rights += [Right("patch", each) for each in (CLAIM, *created)]
    return rights + [Right(verb, each) for each in created for verb in ("get", "create", "delete")]


def _explain(
    app: Application, seen: Observed, events: Sequence[Event], now: datetime
) -> Explanation:
    return explain(app, seen, decision_from_lists(app, seen, now), events, "", now)


def _usage(app: Application, observed: Observed, now: datetime) -> Usage | None:
    return known_total([*(run.usage for run in app.status.runs), live_usage(app, observed, now)])


def _preview(
    app: Application, flags: Policy, now: datetime, policies: tuple[SparkPolicy, ...] = ()
) -> Result[Preview, Invalid]:
    if fault := fault_of(in_force(policies, flags.platform)):
        return Failure(Invalid((fault,)))
    app = with_current_defaults(app, NamespaceRules(policies=policies), flags.platform)
    if policies and (problems := breaches_of(manifest_of(app), policies, policy_for(app, flags))):
        return Failure(Invalid(problems))
    return render(app, flags.platform).map(
        lambda run: Preview(
            tuple(step.body for step in (*run.first, run.driver, *run.after_driver(SAMPLE_UID))),
            manager_warnings(app) + run.warnings + policy_for(app, flags).warnings,
        )
    )


APPLICATIONS = SubjectKind[Application](
    kind=APPLICATION,
    short_name="sparkapp",
    noun="app",
    title="Applications",
    description="A Spark job: one driver pod and its executors.",
    spec=Spec,
    status=Status,
    # Scripts cut Kubeflow's columns by position, so Stoker's own come after them.
    columns=(
        column("Suspend", "boolean", ".spec.suspend"),
        column("Status", "string", ".status.applicationState.state"),
        column("Attempts", "string", ".status.executionAttempts"),
        column("Start", "string", ".status.lastSubmissionAttemptTime"),
        column("Finish", "string", ".status.terminationTime"),
        column("Age", "date", ".metadata.creationTimestamp"),
        column("Executors", "integer", ".status.executors.running"),
        column("Pending", "integer", ".status.executors.pending"),
        column("Completed-Tasks", "integer", ".status.progress.completedTasks"),
        column("Total-Tasks", "integer", ".status.progress.totalTasks"),
        column("Driver", "string", ".status.driverInfo.podName", wide=True),
        column("Message", "string", ".status.applicationState.errorMessage", wide=True),
    ),
    decode=decode_application,
    decide=lambda app, observed, flags, now: decide(app, observed, policy_for(app, flags), now),
    observes=(POD, SERVICE, INGRESS),
    label=labels.APP_NAME,
    rights=_rights,
    after_deletion=release_orphans,
    on_leaving=release_all,
    is_backlog=awaits_first_submission,
    target=lambda app, observed, flags: driver_target(app, observed) if flags.collector else None,
    state=application_state,
    explain=_explain,
    logs_to_explain=logs_to_explain,
    trouble=application_trouble,
    note=left_to_manager,
    running_executors=lambda app, observed: app.status.executors.running,
    usage=_usage,
    preview=_preview,
    log_source=log_source,
    has_ended=lambda app: bool(app.other_manager) or exit_code(app) is not None,
    is_suspended=lambda app: app.suspend,
)
