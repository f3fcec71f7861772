"""A status that Kubeflow wrote, and the status format that Stoker stores."""

import pytest
from msgspec import json, to_builtins

from stoker.core.api.fingerprint import fingerprint
from stoker.core.api.platform import Platform
from stoker.core.application.policy import Policy
from stoker.core.application.takeover import adopt
from tests.support.builders import app, at, driver, executor, merged, submission, when
from tests.support.conversation import Job, observed_of
from tests.support.goldens import FOLDER, assert_golden

DEFAULTS = Policy(
    platform=Platform(conf_files={"spark-defaults.conf": "spark.executor.instances 2"})
)


def kubeflows(state, message=None, **fields):
    recorded = {"submissionID": submission(1), "driverInfo": {"podName": "job-driver"}}
    return recorded | {"applicationState": {"state": state, "errorMessage": message}} | fields


@pytest.mark.parametrize(
    ("state", "message"),
    [
        *(
            (state, None)
            for state in ("SUBMITTED", "RUNNING", "UNKNOWN", "SUCCEEDING", "COMPLETED")
        ),
        *((state, "why") for state in ("FAILING", "FAILED", "SUBMISSION_FAILED", "PENDING_RERUN")),
        ("PENDING_RERUN", None),
        ("SUSPENDED", None),
    ],
)
def test_what_is_inferred_from_each_state(state, message):
    known = {"executionAttempts": 3, "submissionAttempts": 2}
    known |= {"lastSubmissionAttemptTime": when(1), "terminationTime": when(2)}
    rerun = {"annotations": {"stoker.dev/rerun": "earlier"}}
    subjects = app(rerun, kubeflows(state, message, **known)), app(None, kubeflows(state, message))
    adopted = [adopt(each, observed_of([]), DEFAULTS, at(9.5)) for each in subjects]
    assert_golden("adoption", f"{state} {message}", adopted)


def test_a_running_job_goes_on_and_executors_that_only_its_driver_owns_are_tracked():
    owners = {"metadata": {"ownerReferences": [{"name": "job-driver"}]}}
    job = Job(status=kubeflows("RUNNING"), flags={"pods_ready_timeout": 1})
    job.put(driver(), merged(executor(1), owners), driver(name="namesake", owner="another"))
    assert [each for each in job.talk(500) if not each.startswith(("write", "Normal"))] == ["rest"]
    assert (job.state, job.status["executorState"]) == ("RUNNING", {"exec-1": "RUNNING"})


def test_a_driver_that_kubeflow_started_but_never_recorded_is_adopted():
    marks = {"metadata": {"labels": {"spark-app-selector": "spark-1"}}}
    job = Job().put(executor(1), merged(driver(), marks))
    job.talk(5)
    assert_golden("adoption", "unrecorded", job.status)
    assert job.state == "RUNNING"


def test_the_fingerprint_is_pinned_so_that_an_upgrade_is_no_edit():
    spec = {
        "image": "spark",
        "driver": {"cores": 1, "env": [{"name": "A", "value": ""}]},
        "x": [{}, 0],
    }
    noise = {
        "suspend": True,
        "timeToLiveSeconds": 1,
        "mode": "cluster",
        "deps": {"jars": []},
        "y": None,
    }
    assert (
        fingerprint(spec)
        == fingerprint(noise | dict(reversed(spec.items())))
        == "v1-7982631914dba8a7cc6a896a69843253"
    )
    assert (
        fingerprint(merged(spec, {"driver": {"env": [{"name": "A", "value": "", "z": None}]}}))
        == "v1-7982631914dba8a7cc6a896a69843253"
    )
    assert fingerprint(spec | {"mode": "client"}) != fingerprint(spec)


def test_a_status_in_format_1_is_read_whole():
    stored = json.decode((FOLDER / "status_format_1.json").read_bytes())
    assert json.decode(json.encode(to_builtins(app(status=stored).status))) == stored
