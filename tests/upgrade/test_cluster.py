"""Each earlier release's operator fills a cluster, and today's takes it over.

Each upgrade is played once, and the tests read what was seen at each stage of it.
"""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime, timedelta

import pytest
from msgspec import json

from stoker import core
from stoker.app.sandbox.cluster import Cluster
from stoker.core.api.status import State
from stoker.core.kube import labels
from stoker.core.kube.kinds import APPLICATION, EVENT
from tests.support.namespace import uid_of
from tests.upgrade import early_scene
from tests.upgrade.losses import losses
from tests.upgrade.play import EDITED, GOES_ON, metrics_of, play
from tests.upgrade.scene import STATES, state_of

UNTOUCHED = [name for name in STATES if not name.startswith("edited-")]
DUE = " is due at "
FINGERPRINTS = {"preview": "v1-", "0.1.0": "v2-"}


@pytest.fixture(scope="module")
def plays(releases):
    """They run side by side. Each needs its own sandbox, as CRDs belong to a whole cluster."""
    with ExitStack() as sandboxes, ThreadPoolExecutor() as threads:

        def played(release):
            return play(sandboxes.enter_context(Cluster(release.crds())), release)

        yield {name: threads.submit(played, each) for name, each in releases.items()}


@pytest.fixture
def upgrade(plays, release):
    return plays[release.name].result()


@pytest.fixture
def end(upgrade):
    return upgrade.end


def stored(status):
    """A status, less what today's code is free to write in its own way."""
    conditions = {each["type"]: dict(each) for each in status.get("conditions", ())}
    if ready := conditions.get("PodsReady"):
        ready |= {"reason": "", "message": ""}
    if waiting := conditions.get("Waiting"):
        # When the next run is due has a test of its own.
        waiting["message"] = waiting["message"].partition(DUE)[0]
    ledger = dict(status.get("stoker", {}))
    if "meter" in ledger:
        # Each operator notes since when it has watched the executors.
        ledger["meter"] = ledger["meter"] | {"followedSince": None}
    if "fingerprint" in ledger:
        ledger["fingerprint"] = bool(ledger["fingerprint"])
    return status | {"conditions": conditions, "stoker": ledger, "lastUpdateTime": None}


def test_the_release_left_an_object_in_every_state(upgrade):
    subjects = upgrade.before.subjects
    assert {name: state_of(subjects[name]) for name in STATES} == STATES
    applications = [each for each in subjects.values() if each["kind"] == APPLICATION.kind]
    assert set(map(state_of, applications)) == set(State)


def test_every_status_that_the_release_stored_opens_whole(upgrade):
    subjects = upgrade.before.subjects.values()
    for each in (o for o in subjects if o["kind"] == APPLICATION.kind and "status" in o):
        app = core.decode_application(each).unwrap()
        assert not app.status_problem
        assert losses(each["status"], json.decode(json.encode(app.status))) == []
    assert "StatusRepaired" not in {event["reason"] for event in upgrade.ns.list(EVENT)}


def test_a_fingerprint_is_of_todays_version_after_the_upgrade(upgrade):
    def version(seen):
        return seen.status("running")["stoker"]["fingerprint"][:3]

    assert (version(upgrade.before), version(upgrade.after)) == (
        FINGERPRINTS[upgrade.release],
        "v2-",
    )


@pytest.mark.parametrize("name", UNTOUCHED)
def test_an_object_keeps_its_status_its_spec_and_its_pods(upgrade, name):
    before, after = upgrade.before, upgrade.after
    assert losses(stored(before.status(name)), stored(after.status(name))) == []
    assert after.subjects[name]["spec"] == before.subjects[name]["spec"]
    assert after.made_for(name) == before.made_for(name)


@pytest.mark.parametrize("name", ["succeeding", "failing", "submission-failed"])
def test_a_waiting_run_is_put_off_by_no_more_than_the_last_end_took_to_record(upgrade, name):
    """The releases counted the wait from the driver's exit, by its node's clock."""

    def due(seen):
        (waiting,) = (c for c in seen.status(name)["conditions"] if c["type"] == "Waiting")
        return datetime.fromisoformat(waiting["message"].partition(DUE)[2])

    status = upgrade.before.status(name)
    ended = status["runs"][-1]["end"]
    recorded = status.get("terminationTime") or ended
    lag = datetime.fromisoformat(recorded) - datetime.fromisoformat(ended)
    assert timedelta(0) <= due(upgrade.after) - due(upgrade.before) <= lag


@pytest.mark.parametrize("name", ["retried", "completed", "failed", "server-ready"])
def test_what_nothing_held_is_still_the_same_at_the_end(upgrade, end, name):
    before = upgrade.before
    assert losses(stored(before.status(name)), stored(end.status(name))) == []
    assert end.made_for(name) == before.made_for(name) != {}


@pytest.mark.parametrize(
    ("name", "outcomes"),
    [("edited-running", ["Restarted"]), ("edited-completed", ["Succeeded", "Succeeded"])],
)
def test_an_edit_in_between_gives_exactly_one_new_run(upgrade, end, name, outcomes):
    for seen in (upgrade.after, end):
        assert seen.progress(name) == (EDITED[name], 2, outcomes)
        assert seen.pod(f"{name}-driver")["spec"]["containers"][0]["args"][-1] == "new"


def test_an_application_that_the_release_never_saw_runs_once(end):
    assert end.progress("unseen") == ("RUNNING", 1, [])


def test_a_driver_that_starts_after_the_upgrade_is_held(end):
    assert end.pod("edited-running-driver")["metadata"]["finalizers"] == [labels.RUN_TRACKING]


def test_a_timetable_edited_in_between_counts_from_the_upgrade(upgrade, end):
    before, after = upgrade.before, upgrade.after
    due = after.status("edited-timetable")["nextRun"]
    start = datetime.fromisoformat(due) - timedelta(hours=48)
    assert before.at.replace(microsecond=0) <= start <= after.at
    assert end.status("edited-timetable")["nextRun"] == due
    assert end.runs_of("edited-timetable") == {}


def test_a_schedule_keeps_its_past_run_and_adds_one_at_its_next_tick(upgrade, end):
    before, after = upgrade.before, upgrade.after
    (past,) = runs = before.runs_of("scheduled")
    assert after.runs_of("scheduled") == runs
    assert losses(stored(before.status(past)), stored(end.status(past))) == []
    assert end.made_for(past) == before.made_for(past)
    assert sorted(end.runs_of("scheduled")) == [past, end.status("scheduled")["lastRunName"]]


@pytest.mark.parametrize("name", ["paused", "failed-validation"])
def test_a_held_schedule_plans_its_next_run_once_let_go(end, name):
    assert state_of(end.subjects[name]) == "Scheduled"
    assert datetime.fromisoformat(end.status(name)["nextRun"]) > end.at
    assert end.runs_of(name) == {}


@pytest.mark.parametrize("name", GOES_ON)
def test_a_held_application_goes_on_once_let_go(end, name):
    assert end.progress(name) == GOES_ON[name]


@pytest.mark.parametrize(
    "name", ["submitted-driver", "running-driver", "unknown-driver", "server-not-ready-server"]
)
def test_a_run_that_goes_on_keeps_the_pod_that_the_release_made(upgrade, end, name):
    assert uid_of(end.pod(name)) == uid_of(upgrade.before.pod(name))


def test_every_metric_keeps_its_name_its_type_and_its_labels(upgrade):
    old, new = upgrade.released_metrics, metrics_of(upgrade.operator)
    assert {"stoker_passes", "spark_application_count"} <= set(old)
    assert {name: new[name][0] for name in old if name in new} == {n: old[n][0] for n in old}
    relabelled = [
        series
        for name, (_, labelled) in old.items()
        for series, names in labelled.items()
        if new[name][1].get(series, names) != names
    ]
    assert relabelled == []


def test_todays_operator_logs_no_error(upgrade):
    for operator in (upgrade.early.operator, upgrade.operator):
        logs = operator.logs()
        assert "info" in {line["level"] for line in logs}
        assert [line for line in logs if line["level"] == "error"] == []


@pytest.mark.parametrize("name", early_scene.UNTOUCHED)
def test_under_the_releases_crds_an_object_keeps_its_status_and_its_pods(upgrade, name):
    before, after, end, _ = upgrade.early
    for seen in (after, end):
        assert losses(stored(before.status(name)), stored(seen.status(name))) == []
        assert seen.made_for(name) == before.made_for(name)


@pytest.mark.parametrize("name", early_scene.GOES_ON)
def test_under_the_releases_crds_runs_end_and_begin_as_usual(upgrade, name):
    assert upgrade.early.end.progress(name) == early_scene.GOES_ON[name]


def test_under_the_releases_crds_a_refused_edit_changes_nothing_about_the_run(upgrade):
    assert upgrade.early.end.progress("mistyped") == ("COMPLETED", 1, ["Succeeded"])


def test_the_releases_crds_drop_nothing_that_today_is_recorded_of_a_run(upgrade):
    under_old, under_new = upgrade.early.end.status("running"), upgrade.end.status("retried")
    assert "restartPolicy" in under_new["stoker"]
    assert "restartPolicy" in under_old["stoker"]
