"""What `stoker submit --update` stores and says, and who keeps a ConfigMap."""

import pytest

from stoker.core.application.kueue import QUEUE
from stoker.core.kube.kinds import CONFIG_MAP
from stoker.core.kube.objects import decode_resource
from stoker.core.reports.updating import (
    Update,
    config_map_replacement,
    new_owners,
    outdated_files,
    replacement,
    unfinished_users,
    update_of,
    uses,
)
from stoker.core.submission.shipping.flags import JobFlags, manifest_for
from tests.core.schedule.test_schedule import Cron
from tests.core.submission.python.installing import asking
from tests.support.builders import app, application, at, deleted, merged
from tests.support.conversation import Job
from tests.support.tables import cases

RERUN = "stoker.dev/rerun"
KUEUE = {"labels": {QUEUE: "q"}}
NEW_CODE = {"arguments": ["new"]}
RESTARTS = "updated; it restarts"


def mounting(name, path="/etc/stoker/files"):
    return {"driver": {"configMaps": [{"name": name, "path": path}]}}


def update(existing, wanted, has_new_config=False, from_flags=False):
    body = replacement(existing, wanted, from_flags).unwrap()
    return update_of(existing, body, has_new_config, at(20))


def job_that_is(state, metadata=None):
    job = Job(metadata)
    if state == "suspended":
        job.edit(suspend=True).talk(0)
    elif state != "new":
        job.running()
    return job.failed(10) if state == "finished" else job


@cases(
    ("state", "metadata", "spec", "outcome"),
    {
        "a running job's spec": ("running", {}, NEW_CODE, "it restarts"),
        "its requirements": ("running", asking(), {}, "it restarts"),
        "its labels": ("running", {"labels": {"a": "b"}}, {}, "this change needs no restart"),
        "a finished job's spec": ("finished", {}, NEW_CODE, "it runs again"),
        "a finished job's requirements": ("finished", asking(), {}, "it runs again"),
        "a new job's": ("new", asking(), {}, "its next run has the change"),
        "a suspended job's": (
            "suspended",
            asking(),
            NEW_CODE,
            "it is suspended, and its next run has the change",
        ),
    },
)
def test_it_says_what_the_operator_then_does(state, metadata, spec, outcome):
    job = job_that_is(state)
    made = update(job.document, application(metadata, **spec))
    assert made.lines == (f"updated; {outcome}",)
    assert made.body.get("status") == job.status
    job.document = made.body
    restarts = "write INVALIDATING" in job.edit(**spec).talk(21)
    assert restarts == (outcome in ("it restarts", "it runs again"))


@cases(
    ("state", "line"),
    {
        "running": ("running", "unchanged"),
        "suspended": ("suspended", "unchanged"),
        "finished": ("finished", "unchanged; it is FAILED, and `stoker rerun` runs it again"),
    },
)
def test_with_nothing_changed_it_does_nothing(state, line):
    job = job_that_is(state, asking())
    job.edit({"labels": {"of": "others"}, "annotations": {"example.com/a": "b"}})
    assert update(job.document, application(asking())) == Update(None, (line,))


def test_a_rerun_is_asked_for_once_and_only_where_the_spec_does_not_show_the_change():
    running = Job().running().document
    assert RERUN not in update(running, application(**NEW_CODE)).body["metadata"]["annotations"]
    for wanted, has_new_config in ((application(asking()), False), (application(), True)):
        made = update(running, wanted, has_new_config)
        assert made.lines == (RESTARTS,)
        assert made.body["metadata"]["annotations"][RERUN] == f"{at(20).isoformat()} app-uid"
        assert update(made.body, wanted) == Update(None, ("unchanged",))


def test_what_is_no_longer_said_is_removed_and_listed():
    notes = {"stoker.dev/run-deadline": "2h", "example.com/a": "b"}
    env = [{"name": "A", "value": "1"}, {"name": "B", "value": "1"}]
    old = {"sparkConf": {"spark.a": "1"}, "arguments": ["a"], "deps": {"jars": ["local:///a.jar"]}}
    old |= {"executor": {"env": env, "memory": "2g"}} | mounting("old")
    running = Job({"annotations": notes}, **old).running().document
    wanted = application(executor={"env": env[1:]}, **NEW_CODE, **mounting("new"))
    made = update(running, wanted)
    assert made.lines == (
        "no longer has metadata.annotations[stoker.dev/run-deadline], spec.sparkConf[spark.a], "
        "spec.deps.jars[local:///a.jar], spec.executor.env[A], spec.executor.memory",
        RESTARTS,
    )
    assert made.body["spec"] == wanted["spec"]
    assert made.body["metadata"]["annotations"] == {"example.com/a": "b"}
    assert "spec.arguments[a]" in update(running, application()).lines[0]


def test_a_manifest_may_end_a_suspension():
    made = update(job_that_is("suspended").document, application(suspend=False))
    assert made.body["spec"]["suspend"] is False


def test_it_refuses_a_job_that_is_going_and_flags_that_forget_the_image():
    going, no_image = deleted(application(), 0), application(image=None)
    assert replacement(going, application(), False).failure() == "it is being deleted"
    assert replacement(application(), no_image, True).failure() == (
        "it would lose its image; give --image spark:4 and its other flags again"
    )
    assert replacement(application(), no_image, False).unwrap()["spec"] == no_image["spec"]


def under_kueue():
    job = Job(KUEUE, suspend=True)
    job.talk(0)
    assert job.document["spec"]["driver"] == {"cores": 1, "memory": "1g"}
    return job


def admitted():
    return under_kueue().edit(suspend=False, driver={"nodeSelector": {"of": "kueue"}}).running(1)


@pytest.mark.parametrize("made", [under_kueue, admitted])
def test_what_was_filled_in_for_kueue_or_by_it_is_no_change(made):
    stored = made().document
    assert update(stored, application(KUEUE)) == Update(None, ("unchanged",))
    kept = update(stored, application(KUEUE, timeToLiveSeconds=5)).body["spec"]
    assert kept == stored["spec"] | {"timeToLiveSeconds": 5}


def test_under_kueue_the_spec_changes_only_before_admission():
    wanted = application(KUEUE, suspend=False, **NEW_CODE)
    assert update(under_kueue().document, wanted).body["spec"] == wanted["spec"] | {"suspend": True}
    assert replacement(admitted().document, wanted, False).failure() == (
        "Kueue has admitted it with another spec; delete it and submit it again"
    )


def test_an_earlier_spec_is_not_taken_for_the_one_that_was_filled_in():
    first, edited = application(KUEUE), under_kueue().edit(**NEW_CODE).document
    assert "arguments" not in update(edited, first).body["spec"]
    made = update(under_kueue().document, merged(edited, {"metadata": {"annotations": None}}))
    assert made.lines == ("updated; it is suspended, and its next run has the change",)
    later = merged(made.body, {"spec": {"suspend": False}})
    assert replacement(later, first, False).failure().startswith("Kueue has admitted it")


def test_kueue_lets_no_finished_job_run_again():
    stored = admitted().failed(10).document
    assert update(stored, application(KUEUE)).lines == ("unchanged",)
    assert update(stored, application(KUEUE | asking())).lines == (
        "updated; it does not run again, since Kueue has released its quota; delete it and submit "
        "it again",
    )


def from_flags(**flags):
    return manifest_for("local:///a.py", JobFlags(image="i", **flags))


def test_a_schedule_keeps_what_no_flag_says():
    own = {"concurrencyPolicy": "Allow", "failedRunHistoryLimit": 9, "suspend": True}
    stored = merged(from_flags(schedule="@daily", time_zone="UTC"), {"spec": own})
    for same in (from_flags(), from_flags(schedule="@daily")):
        assert update(stored, same, from_flags=True) == Update(None, ("unchanged",))
    made = update(stored, from_flags(schedule="@hourly", arguments=("new",)), from_flags=True)
    changes = {"schedule": "@hourly", "template": NEW_CODE}
    assert made.body["spec"] == merged(stored["spec"], changes)
    assert made.lines == ("updated; runs that have started keep their own code and settings",)
    by_manifest = update(stored, from_flags(schedule="@daily"))
    assert by_manifest.lines[0] == "no longer has spec.timeZone, spec.failedRunHistoryLimit"
    assert by_manifest.body["spec"]["suspend"] is True


def test_a_replaced_config_map_keeps_what_others_put_on_it():
    old = {"metadata": {"uid": "u", "labels": {"a": "1", "b": "1"}}, "binaryData": {"x": ""}}
    new = {"metadata": {"labels": {"b": "2"}, "annotations": 5}, "data": {"y": ""}}
    assert config_map_replacement(old, new) == {
        "metadata": {"uid": "u", "labels": {"a": "1", "b": "2"}},
        "data": {"y": ""},
    }


@pytest.mark.parametrize(
    ("spec", "is_user"),
    [
        (mounting("m", "/a"), True),
        ({"sparkConfigMap": "m"}, True),
        ({"volumes": [{"name": "v", "configMap": {"name": "m"}}]}, True),
        ({"template": {"executor": {"envFrom": [{"configMapRef": {"name": "m"}}]}}}, True),
        ({"arguments": ["m"], "sparkConfigMap": "m2"}, False),
    ],
)
def test_what_uses_a_config_map(spec, is_user):
    assert uses(spec, "m") is is_user


def test_a_finished_job_keeps_its_files_but_holds_up_no_replacement():
    done = app({"name": "done"}, {"applicationState": {"state": "COMPLETED"}}, **mounting("m"))
    going = app(deleted(application({"name": "going"}), 0)["metadata"], **mounting("m"))
    cron = Cron(template=mounting("m")).subject
    subjects = [done, going, cron, app(**mounting("more"))]
    assert unfinished_users("m", subjects) == [going, cron]
    assert new_owners(files("m", "cron-uid"), cron, subjects) == [
        {"apiVersion": each.kind.api_version, "kind": each.kind.kind, "name": name, "uid": uid}
        for each, name, uid in ((done, "done", "app-uid"), (cron, "cron", "cron-uid"))
    ]


def files(name, *owners):
    metadata = {"name": name, "ownerReferences": [{"uid": uid} for uid in owners]}
    return decode_resource(CONFIG_MAP, {"metadata": metadata}).unwrap()


def test_earlier_files_pass_to_a_run_or_an_unseen_owner_or_else_go():
    cron, leaves = Cron().subject, {"$patch": "delete", "uid": "cron-uid"}
    run, last = new_owners(files("m", "cron-uid"), cron, [cron, app(**mounting("m"))])
    assert (run["uid"], last) == ("app-uid", leaves)
    assert new_owners(files("m", "cron-uid", "unseen"), cron, [cron]) == [leaves]
    assert new_owners(files("m", "cron-uid"), cron, [cron]) is None


@pytest.mark.parametrize(
    "subject", [app(**mounting("new")), Cron(template=mounting("new")).subject]
)
def test_only_a_jobs_own_earlier_files_are_outdated(subject):
    found = [files("old", subject.meta.uid), files("new", subject.meta.uid), files("a", "other")]
    assert outdated_files(subject, found) == found[:1]
