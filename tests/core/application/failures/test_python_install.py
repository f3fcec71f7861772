"""What a run keeps of its installer's termination message: the versions, or the cause."""

import pytest

from stoker.core.api.causes import CauseClass, RunCause
from stoker.core.api.python_packages import FAILURES, PythonPackages, failure_in, packages_in
from stoker.core.application.reports.cures import cure_for
from tests.core.reports.test_cures import JOB, SPEC
from tests.core.submission.python.installing import asking
from tests.support.builders import merged
from tests.support.conversation import Job
from tests.support.diagnosed import explained
from tests.support.goldens import assert_golden
from tests.support.tables import cases

INSTALLED = "Installed 3\nshop==1.0+x\npy-yaml==1!6\ncut==1"
STORED = {"versions": ["shop==1.0+x", "py-yaml==1!6"], "unlisted": 1}
SHOWN = "shop==1.0+x, py-yaml==1!6, and 1 more in the log of stoker-python"


def installer_ends(job, message, code=0, reason="Error", name="stoker-python"):
    ended = {"terminated": {"exitCode": code, "reason": reason, "message": message}}
    status = {"initContainerStatuses": [{"name": name, "state": ended}]}
    changes = {
        "spec": {"initContainers": [{"name": name}]},
        "status": status | ({"phase": "Failed"} if code else {}),
    }
    return job.put(merged(job.get("job-driver"), changes))


def submitted(**spec):
    return Job(asking(), **spec).submitted()


def shown(job):
    return dict(explained(job).facts()).get("Packages")


def test_the_versions_go_from_the_ledger_to_the_run():
    job = installer_ends(submitted().drive(started=1), INSTALLED)
    job.talk(1)
    assert (job.ledger["pythonPackages"], shown(job)) == (STORED, SHOWN)
    job.remove("job-driver").talk(5)
    assert (job.status["runs"][0]["pythonPackages"], shown(job)) == (STORED, SHOWN)
    assert "pythonPackages" not in job.ledger


@pytest.mark.parametrize("phase", ["Succeeded", "Failed"])
def test_a_driver_that_is_first_seen_finished_has_them_too(phase):
    job = installer_ends(submitted().drive(phase, finished=5), "Installed 1\nshop==1\n")
    job.talk(6)
    assert job.status["runs"][0]["pythonPackages"]["versions"] == ["shop==1"]
    assert shown(job) == "shop==1"


def test_the_next_run_does_not_show_the_last_ones():
    job = submitted(restartPolicy={"type": "Always"})
    installer_ends(job.drive("Succeeded", finished=5), INSTALLED).talk(6)
    job.remove().submitted(100)
    assert ("pythonPackages" in job.ledger, shown(job)) == (False, None)


@cases(
    ("message", "name"),
    {"only code": ("Installed 0\n", "stoker-python"), "another container": (INSTALLED, "own")},
)
def test_otherwise_none_are_recorded(message, name):
    job = installer_ends(submitted().drive(started=1), message, name=name)
    job.talk(1)
    assert "pythonPackages" not in job.ledger


def test_only_names_and_versions_are_taken_from_the_message():
    found = packages_in("Installed 1\na==1\nhunter2\nb==1 hunter2\né==1\nc==2\n")
    assert found == PythonPackages(versions=("a==1", "c==2"), unlisted=0)
    assert packages_in("a==1\n") is None


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("NoPip\n", "the image has no pip"),
        ("Failed a b c d", "a, b, c, d: pip failed"),
        ("Failed a b c d e\n", "a, b, c, d and 1 more: pip failed"),
        ("Failed https://u:hunter2@host\n", ""),
        ("Failed a\nhunter2\n", ""),
        ("hunter2\n", ""),
    ],
)
def test_a_failure_is_a_known_word_and_names(message, words):
    assert failure_in(message) == words


@cases(
    ("exit", "words"),
    {
        "its own word": (("NotFound shop\n", 1), f"shop: {FAILURES['NotFound']}"),
        "killed for memory": (("", 137, "OOMKilled"), "the install ran out of memory"),
        "no interpreter": (("", 127), "the image has no python3"),
    },
)
def test_a_failed_install_is_a_cause_of_its_own_and_needs_no_log(exit, words):
    job = installer_ends(submitted().drive("Pending"), *exit)
    assert job.talk(6)[0] == "write FAILED"
    [run] = job.status["runs"]
    assert (run["cause"]["class"], run["cause"]["message"]) == ("PythonInstallFailed", words)
    assert (run["cause"]["container"], "pythonPackages" in run) == ("stoker-python", False)
    assert job.status["applicationState"]["errorMessage"].endswith(words)
    assert "has pip's output" in str(explained(job))


@cases(
    ("message", "name"),
    {"a crash": ("", "stoker-python"), "another container": ("NotFound shop\n", "own")},
)
def test_any_other_end_is_that_of_an_init_container(message, name):
    job = installer_ends(submitted().drive("Pending"), message, 1, name=name)
    job.talk(6)
    assert job.status["runs"][0]["cause"]["class"] == "InitContainerFailed"


def test_each_failure_has_a_cure_of_its_own():
    causes = {
        word: RunCause(class_=CauseClass.PYTHON_INSTALL_FAILED, message=failure_in(f"{word} shop"))
        for word in FAILURES
    }
    cures = {word: cure_for(cause, JOB, SPEC) for word, cause in causes.items()}
    assert len(set(cures.values())) == len(FAILURES)
    assert_golden("python", "cures", cures)
