"""A pass whose copy of the application is out of date changes nothing."""

import pytest

from stoker.core import decode_application
from stoker.core.effects.steps import AtRest, Decision, Patch, Read, ReadAll, WriteStatus
from stoker.core.kube.kinds import POD
from tests.support.builders import application, driver, merged, service
from tests.support.conversation import REST, Conversation, Job, line

REREAD = "reread SparkApplication job"
CHANGED = "interruption: the object has changed since it was read"


def rereading(**spec):
    job = Job(**spec)
    job.rereads = True
    return job


def moved_on(job):
    """The document as a cache has it that misses all that follows."""
    stale = job.document
    job.document = merged(stale, {"metadata": {"resourceVersion": "8"}})
    return stale


def calls(lines):
    return [each for each in lines if not each.startswith(("Normal", "Warning"))]


def test_a_life_costs_one_read_before_the_driver_and_none_after_a_write():
    job = rereading()
    lines = job.talk(0)
    assert (lines[:2], lines.count(REREAD)) == ([REREAD, "create Pod job-driver"], 1)
    lines = calls(job.drive("Succeeded", finished=5).talk(5))
    assert lines == ["write COMPLETED", "delete Service job-ui-svc", REST]


def test_a_run_that_has_come_and_gone_is_not_started_again():
    job = rereading()
    stale = moved_on(job)
    job.running().failed(5).remove()
    assert job.talk(6, stale=stale) == [REREAD, CHANGED]


def test_a_reruns_driver_and_service_are_not_deleted_as_strays():
    job = rereading().running().failed(5)
    stale = moved_on(job)
    job.remove().put(driver(run=3), service(run=3))
    assert job.talk(6, stale=stale) == [REREAD, CHANGED]


def test_a_true_stray_is_deleted_after_one_read():
    job = rereading().running().put(driver(name="a", run=7), driver(name="b", run=7))
    assert job.talk(5) == [REREAD, "delete Pod a", "delete Pod b", REST]


@pytest.mark.parametrize("read", [ReadAll(POD, "a", "b"), Read(POD, "a")])
def test_what_is_read_after_the_write_may_be_newer_than_it(read):
    steps = WriteStatus({"state": "A"}), Patch(POD, "a", {}), read, Patch(POD, "b", {})
    talk = Conversation(application(), decode_application, lambda *_: Decision(steps, AtRest()))
    talk.rereads = True
    assert talk.talk(0) == ["write A", "patch Pod a", line(read), REREAD, "patch Pod b", REST]


def test_an_application_that_is_gone_or_cannot_be_read_starts_no_run():
    for answer, ending in [((404, ""), CHANGED), ((503, "busy"), "interruption: busy")]:
        job = rereading()
        job.refusals[REREAD] = answer
        assert job.talk(0) == [REREAD, ending]
