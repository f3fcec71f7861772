"""The judge finds each kind of fault when it is planted."""

from stoker.core.kube import labels
from tools.chaos import judge
from tools.chaos.stories import Story, stories
from tools.chaos.witness import Drivers

STORY = Story("job", 1, 1, ("fail", "succeed"), (0, 0), "COMPLETED")


def pod(uid, submission, phase="Running", owner="app"):
    marks = {labels.APP_NAME: "job", labels.SUBMISSION_ID: submission}
    metadata = {"name": uid, "uid": uid, "labels": marks, "ownerReferences": [{"uid": owner}]}
    return {"kind": "Pod", "metadata": metadata, "status": {"phase": phase}}


def service(name, owner):
    metadata = {"name": name, "uid": name, "ownerReferences": [{"uid": owner}]}
    return {"kind": "Service", "metadata": metadata}


def job(state):
    return {"job": {"status": {"applicationState": {"state": state}, "submissionID": "2"}}}


def seen(*events):
    """Each event is "+uid submission" or "-uid submission"."""
    drivers = Drivers()
    for now, event in enumerate(events):
        drivers.see("ADDED" if event[0] == "+" else "DELETED", pod(*event[1:].split()), now)
    return drivers


def test_one_run_after_another_is_no_second_run():
    assert judge.second_runs([STORY], seen("+a 1", "-a 1", "+b 2"), {}) == ([], [])


def test_two_live_drivers_are_found():
    found, _ = judge.second_runs([STORY], seen("+a 1", "+b 2"), {})
    assert found == ["job: b started beside a live driver"]


def test_a_run_too_many_is_found():
    found, _ = judge.second_runs([STORY], seen("+a 1", "-a 1", "+b 2", "-b 2", "+c 3"), {})
    assert found == ["job: 3 runs where 2 were due"]


def test_a_late_create_excuses_one_repeated_submission_and_no_more():
    drivers = seen("+a 1", "-a 1", "+b 1", "-b 1", "+c 1")
    found, late = judge.second_runs([STORY], drivers, {"1": 1})
    assert found == ["job: submission 1 ran again"]
    assert [(driver.uid, driver.gone) for driver in late] == [("b", 3)]


def exited_with_0(deleted_first):
    drivers, ended = seen("+a 1"), pod("a", "1", "Succeeded")
    deleted = ended | {"metadata": ended["metadata"] | {"deletionTimestamp": "now"}}
    for version in (deleted,) if deleted_first else (ended, deleted):
        drivers.see("MODIFIED", version, 1)
    drivers.see("DELETED", deleted, 2)
    return drivers


def test_a_run_after_a_success_is_found_though_the_story_has_room_for_it():
    after_success, after_stop = exited_with_0(False), exited_with_0(True)
    for drivers in (after_success, after_stop):
        drivers.see("ADDED", pod("b", "2"), 3)
    found, _ = judge.second_runs([STORY], after_success, {})
    assert found == ["job: ran again after it had succeeded"]
    assert judge.second_runs([STORY], after_stop, {}) == ([], [])


def test_a_success_that_the_status_lacks_is_lost():
    drivers = exited_with_0(deleted_first=False)
    assert judge.lost_successes([STORY], job("FAILED"), drivers) == ["job succeeded, and is FAILED"]
    assert judge.lost_successes([STORY], job("COMPLETED"), drivers) == []
    assert judge.false_successes([STORY], job("COMPLETED"), drivers) == []


def test_an_exit_with_0_after_the_deletion_is_no_success():
    drivers = exited_with_0(deleted_first=True)
    assert judge.false_successes([STORY], job("COMPLETED"), drivers) == [
        "job is COMPLETED, and never succeeded"
    ]
    assert judge.false_successes([STORY], job("FAILED"), drivers) == []
    assert judge.lost_successes([STORY], job("FAILED"), drivers) == []


def test_a_pod_is_stranded_only_by_stokers_finalizer():
    finalizers = {"held": [labels.RUN_TRACKING], "theirs": ["example.com/hold"], "free": []}
    pods = [
        {"metadata": {"namespace": "ns", "name": name, "finalizers": names}}
        for name, names in finalizers.items()
    ]
    assert judge.stranded(pods) == ["ns/held"]


def test_an_application_is_stuck_until_it_rests_and_its_story_is_over():
    assert judge.stuck([STORY], job("COMPLETED"), {}) == []
    assert judge.stuck([STORY], job("PENDING_RERUN"), {}) == [
        "job is PENDING_RERUN; its story awaits nothing"
    ]
    assert judge.stuck([STORY], job("FAILED"), {"job": "driver 2"}) == [
        "job is FAILED; its story awaits driver 2"
    ]


def test_only_the_exited_pods_of_the_last_run_and_what_they_own_may_stay():
    objects = [
        pod("driver", "2", "Succeeded"),
        service("headless", owner="driver"),
        pod("executor", "2", owner="driver"),
        pod("earlier", "1", "Failed"),
        service("ui", owner="app"),
    ]
    assert judge.leaks(job("COMPLETED"), objects) == ["Pod/executor", "Pod/earlier", "Service/ui"]
    assert len(judge.leaks(job("SUSPENDED"), objects)) == len(judge.leaks({}, objects)) == 5


def test_a_verdict_must_match_both_the_calm_run_and_the_story():
    right, wrong = {"job": ("COMPLETED", 2)}, {"job": ("FAILED", 2)}
    assert judge.differences([STORY], right, right) == []
    assert len(judge.differences([STORY], right, wrong)) == 1
    assert len(judge.differences([STORY], wrong, wrong)) == 1


def test_the_seed_alone_decides_the_stories():
    assert stories(1, 20) == stories(1, 20) != stories(2, 20)
    assert {s.ending for s in stories(1, 200)} == {"COMPLETED", "FAILED", "SUSPENDED", "deleted"}


def test_even_the_short_run_deletes_running_drivers_on_nodes_whose_clock_is_behind():
    behind = {act for story in stories(1, 24) if story.node_clock < 0 for act in story.acts}
    assert behind >= {"succeed", "stop halfway", "collect"}
