"""What `stoker explain` says, and what the other client commands ask for."""

import pytest
from msgspec.structs import replace
from returns.result import Failure, Success

from stoker.core.api.application import decode_application
from stoker.core.application.embedding import decider
from stoker.core.application.kueue import QUEUE
from stoker.core.application.lifecycle import decide
from stoker.core.application.policy import Policy, policy_for, recorded_flags
from stoker.core.application.reports.diagnosis import with_json_names
from stoker.core.application.reports.explain import explain, is_due, reads_first
from stoker.core.application.reports.leases import why_not_taken
from stoker.core.application.reports.progress import exit_code, log_source
from stoker.core.effects.pass_results import FailedCall, failing_event, short_message, step_name
from stoker.core.effects.passes import Pass
from stoker.core.effects.steps import (
    AtRest,
    Decision,
    Delete,
    Patch,
    Read,
    ReadAll,
    ReadLog,
    WriteStatus,
    live_list,
)
from stoker.core.kube import labels
from stoker.core.kube.events import Event
from stoker.core.kube.kinds import APPLICATION, POD
from stoker.core.kube.leases import Claim, Lease, format_microseconds, lease_marks
from stoker.core.reports import user_actions
from tests.support.builders import (
    app,
    at,
    deleted,
    driver,
    executor,
    node_lost,
    pod,
    unschedulable,
    when,
)
from tests.support.conversation import Job, line, observed_of
from tests.support.goldens import assert_golden
from tests.support.tables import cases

KUEUE = {"labels": {QUEUE: "batch"}}
SIZED = {
    "driver": {"cores": 1, "memory": "1g"},
    "executor": {"cores": 1, "memory": "1g", "instances": 1},
}
RETRY = {"type": "OnFailure", "onFailureRetries": 2}


def said(job, now=20, events=(), log=""):
    subject = decode_application(job.document).unwrap()
    seen = observed_of(job.objects.values())
    of_driver = Read(POD, "job-driver"), ReadLog(POD, "job-driver", labels.DRIVER_CONTAINER)
    reads = (live_list(subject.meta, POD), *of_driver)
    observed = replace(seen, performed=dict.fromkeys(reads))
    decision = decide(
        subject, observed, policy_for(subject, recorded_flags(subject.status)), at(now)
    )
    return explain(subject, observed, decision, events, log, at(now))


def settled(job, now=10):
    job.talk(now)
    return job


def refused(message):
    job = Job()
    job.refusals = {"create Pod": (403, message)}
    return settled(job)


def held():
    job = settled(Job().running().edit(suspend=True))
    return settled(job.put(deleted(job.get("job-driver"), 10, finalizers=["a/b", "c/d"])), 11)


def dead_node():
    job = settled(Job().running().edit(suspend=True))
    return settled(job.put(deleted(job.get("job-driver"), 10, grace=9)), 16)


STAGED = {
    "UnpullableImage": lambda: settled(Job().submitted().drive("Pending", reason="ErrImagePull")),
    "Unschedulable": lambda: settled(
        Job().running().put(*(executor(n, "Pending", **unschedulable()) for n in (1, 2)))
    ),
    "PodCannotStart": lambda: settled(
        Job().submitted().drive("Pending", reason="CreateContainerConfigError")
    ),
    "QuotaExceeded": lambda: refused("pods is forbidden: exceeded quota: small, requested: cpu=1 "),
    "MissingServiceAccount": lambda: refused('error: serviceaccount "spark" not found'),
    "ExecutorContainerOOM": lambda: settled(
        Job().running().put(executor(1, "Failed", reason="OOMKilled"))
    ),
    "BlockedByFinalizer": held,
    "StuckTerminating": dead_node,
    "WaitingForKueue": lambda: Job(KUEUE, suspend=True, **SIZED),
    "NodeNotReady": lambda: settled(Job().running().drive(**node_lost())),
    "NotTakenYet": Job,
}


@pytest.mark.parametrize("cause", STAGED)
def test_each_cause_is_recognised_alone_with_its_cure(cause):
    explanation = said(STAGED[cause]())
    assert [each.cause for each in explanation.causes] == [cause]
    assert_golden("explanations", cause, explanation)


@pytest.mark.parametrize(
    ("case", "stage"),
    [
        ("healthy", lambda: settled(Job().running().put(executor(1)).edit(mode="client"))),
        (
            "waiting to retry",
            lambda: (
                Job(restartPolicy={"type": "Always", "onFailureRetryInterval": 60})
                .running()
                .failed(2)
            ),
        ),
        ("completed", lambda: settled(Job().running().drive("Succeeded")).remove("job-ui-svc")),
        ("suspended", lambda: settled(Job(suspend=True))),
        ("ended unseen", lambda: Job().running().put(*map(executor, (1, 2))).drive("Failed")),
        ("sizes missing", lambda: Job(KUEUE)),
        ("being deleted", lambda: Job({"deletionTimestamp": when(20)})),
        (
            "no reason",
            lambda: Job(status={"applicationState": {"state": "RESUMING"}}, suspend=True),
        ),
    ],
)
def test_other_situations(case, stage):
    assert_golden("explanations", case, said(stage()))


def test_the_drivers_log_is_evidence_unless_the_job_completed():
    log = 'forbidden: User "a:b" cannot get resource "pods" in the namespace "t". More'
    (cause,) = said(Job().running(), log=log).causes
    assert cause.evidence == 'User "a:b" cannot get resource "pods" in the namespace "t"'
    assert said(settled(Job().running().drive("Succeeded")), log=log).causes == ()


@pytest.mark.parametrize(("age", "explained"), [(359, True), (360, False)])
def test_a_recent_obstacle_shows_that_an_operator_is_there(age, explained):
    events = [Event("Normal", "Other", str(n)) for n in range(10)]
    events += [
        Event("Normal", "SubmissionHeld", text, at(1000 - age)) for text in ("a", "b", "its turn")
    ]
    explanation = said(Job(), 1000, events)
    assert (explanation.why == "its turn", explanation.causes == ()) == (explained, explained)
    assert explanation.events == tuple(events[3:])
    assert said(Job().running(), 1000, events).why == "0/1 executors running: 1 not created"


def test_the_operators_flags_are_known_from_the_status():
    flags = {"pods_ready_timeout": 30.5, "requeue_backoff_limit": 2, "executor_cap": 0}
    job = Job(flags=flags).running()
    assert recorded_flags(app(status=job.status).status) == Policy(**flags)
    assert said(job).next == f"waiting until {when(30)} for the pods to be ready"
    assert (
        recorded_flags(app(status={"stoker": {"format": 1, "flags": {"executor_cap": 0.5}}}).status)
        == Policy()
    )


def test_only_a_change_of_state_or_a_creation_is_due():
    steps = (Read(POD, "a"), Delete(POD, "a", ""), Patch(POD, "b", {}), Delete(POD, "c", ""))
    decision = Decision(steps, AtRest())
    assert not is_due(app(), decision)
    assert (
        explain(app(), observed_of([]), decision, [], "", at(0)).next
        == "delete Pod a, patch Pod b, delete Pod c"
    )


def test_requests():
    done = {"applicationState": {"state": "FAILED"}}
    kueue = Failure("Kueue decides when it runs; set spec.active on its Workload instead")
    assert user_actions.suspension(app()) == Success({"spec": {"suspend": True}})
    assert user_actions.suspension(app(status=done)) == Failure(
        "it is FAILED, so there is nothing to suspend"
    )
    assert user_actions.resumption(app()) == Success({"spec": {"suspend": False}})
    assert user_actions.suspension(app(KUEUE)) == user_actions.resumption(app(KUEUE)) == kueue
    again = Success(
        {"metadata": {"annotations": {"stoker.dev/rerun": f"{at(0).isoformat()} app-uid"}}}
    )
    assert (
        user_actions.rerun(app(status=done), at(0))
        == user_actions.rerun(app(KUEUE), at(0))
        == again
    )
    assert user_actions.rerun(app(suspend=True), at(0)) == Failure(
        "it is suspended; resuming it starts a new run"
    )
    assert user_actions.rerun(app(KUEUE, done), at(0)) == Failure(
        "Kueue has released its quota; delete it and submit it again"
    )


@pytest.mark.parametrize(("state", "code"), [("COMPLETED", 0), ("FAILED", 1), ("FAILING", None)])
def test_the_exit_code_follows_the_job(state, code):
    found = exit_code(app(status={"applicationState": {"state": state}}))
    assert (found and found.unwrap()) == code


def test_logs_come_from_the_current_run():
    subject = app(status=Job().running().status)
    pods = [pod(each) for each in (executor(2, run=7), driver(), executor(1), executor(3))]
    assert log_source(subject, pods, None) == (pods[1], labels.DRIVER_CONTAINER)
    assert log_source(subject, pods, 3) == (pods[3], labels.EXECUTOR_CONTAINER)
    assert log_source(subject, pods, 2) is log_source(subject, [], None) is None


def test_a_dry_pass_reads_what_a_teardown_would_before_it_says_what_is_next():
    job = Job().running().edit(suspend=True)
    job.talk(5)
    this = Pass.begin(reads_first(decider()), job.remove().subject, at(6))
    while isinstance(this.step, Read | ReadAll):
        this = this.receive(
            *((404, b"") if isinstance(this.step, Read) else (200, b'{"items": []}'))
        )
    assert line(this.step) == "write SUSPENDED"


def lease(holder="a", renewed=0, namespaces=()):
    metadata = {"name": "lock", "namespace": "ops"} | lease_marks(namespaces)
    return Lease(
        metadata, Claim(holder=holder, duration=15, renewed=format_microseconds(at(renewed)))
    )


@cases(
    ("leases", "cause"),
    {
        "no Lease to read": ([], "NotTakenYet"),
        "held": ([lease(holder=""), lease(renewed=-74, namespaces=["a", "team"])], "NotTakenYet"),
        "released": ([lease(holder=""), lease(namespaces=["a"])], "NoOperator"),
        "expired": ([lease(renewed=-75)], "NoOperator"),
        "for other namespaces": ([lease(namespaces=["team-b", "a"])], "NoOperator"),
    },
)
def test_only_a_lease_shows_that_no_operator_is_there(leases, cause, request):
    found = why_not_taken("team", leases, at(0))
    assert found.cause == cause
    assert_golden("explanations", request.node.callspec.id, found)


def test_a_lasting_failure_is_the_reason_and_no_sign_of_an_absent_operator():
    explanation = said(Job(), 20, [Event("Warning", "StepFailing", "webhook down", at(10))])
    assert (explanation.why, explanation.causes) == ("webhook down", ())


def test_what_the_operators_defaults_may_supply_is_not_called_invalid():
    assert said(Job(image=None)).next.startswith("record it as invalid, unless the operator's own")


def test_an_annotation_that_is_removed_leaves_no_policy_behind():
    job = Job({"annotations": {"stoker.dev/driver-start-deadline": "5s"}}).submitted()
    job.edit({"annotations": None})
    assert said(job).causes == ()


@pytest.mark.parametrize(
    ("code", "message", "short"),
    [
        (500, 'error: failed calling webhook "a.b": secret', 'failed calling webhook "a.b"'),
        (403, 'admission webhook "a.b" denied: secret', 'admission webhook "a.b"'),
        (503, "secret", "HTTP 503"),
        (0, "timed out", "no response"),
    ],
)
def test_a_metric_gets_no_text_of_a_manifest(code, message, short):
    call = FailedCall(step_name(Read(POD, "a"), APPLICATION), code, message)
    assert short_message(call) == short
    assert line(failing_event(call)) == f"Warning StepFailing: Read Pod keeps failing: {message}"
    assert step_name(WriteStatus({}), APPLICATION) == "WriteStatus SparkApplication"


def test_a_state_that_cannot_be_true_is_told_as_it_will_be_repaired():
    job = Job().running()
    job.status["applicationState"]["state"] = "COMPLETED"
    explanation = said(job)
    assert explanation.state == "SUBMITTED"
    assert explanation.why.startswith("its status was changed to something that cannot be true: a")


@cases(
    "job, log, names",
    {
        "the driver": (
            lambda: Job().running().failed(5, code=137, reason="OOMKilled"),
            "",
            ["DriverContainerOOM"],
        ),
        "an executor, in the driver's log": (
            lambda: Job().running(),
            "termination reason: OOMKilled",
            ["ExecutorContainerOOM"],
        ),
        "both": (
            lambda: STAGED["ExecutorContainerOOM"]().failed(15, code=137, reason="OOMKilled"),
            "",
            ["DriverContainerOOM", "ExecutorContainerOOM"],
        ),
    },
)
def test_people_see_the_cause_class_and_json_keeps_its_one_name(job, log, names):
    causes = said(job(), log=log).causes
    assert [each.cause for each in causes] == names
    assert with_json_names(causes) == (replace(causes[0], cause="OutOfMemory"),)


def test_resume_says_so_if_nothing_was_suspended():
    assert user_actions.resume_outcome(Job(suspend=True).subject) == "resumed"
    assert user_actions.resume_outcome(app()) == "was not suspended"
