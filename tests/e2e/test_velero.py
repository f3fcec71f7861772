"""Objects as Velero restores them: with its label, a new UID, no owner and at first no status."""

from datetime import UTC, datetime

from stoker.core.kube import labels
from stoker.core.kube.kinds import APPLICATION, CONFIG_MAP, CONNECT, POD, SERVICE
from stoker.core.kube.restores import RESTORE_SECONDS
from tests.support.manifests import application
from tests.support.namespace import is_held, name_of, uid_of

WAITING = "AwaitingRestoredStatus"
SERVER = {
    "apiVersion": CONNECT.api_version,
    "kind": CONNECT.kind,
    "spec": {"image": "scripted", "server": {}, "executor": {"instances": 1}},
}


def restore(ns, backup):
    metadata = backup["metadata"]
    kept = {key: metadata[key] for key in ("name", "annotations", "finalizers") if key in metadata}
    kept["labels"] = metadata.get("labels", {}) | {labels.RESTORE_NAME: "restore-1"}
    manifest = {key: value for key, value in backup.items() if key != "status"}
    if backup["kind"] == "Pod":
        manifest["spec"] = backup["spec"] | {"nodeName": None}
    return ns.create(manifest | {"metadata": kept})


def restore_status(ns, restored, backup):
    """Velero's second call, which fails if anyone has written to the object since the first."""
    ns.api.replace(restored | {"status": backup["status"]}, "status")


def lose_everything(ns):
    ns.empty()
    ns.api.delete(CONFIG_MAP, ns.name)
    ns.until(lambda: not ns.objects())


def until_told(ns, restored, reason):
    def told():
        events = ns.events(name_of(restored), reason)
        return [each for each in events if each["involvedObject"]["uid"] == uid_of(restored)]

    return ns.until(told)


def is_untouched(ns, kind, restored):
    return ns.get(kind, name_of(restored)) == restored


def test_a_restored_status_can_be_written_while_the_operator_runs(ns, operator):
    ns.create(application(script="exit 0"))
    ns.create(SERVER | {"metadata": {"name": "server"}})
    ns.until_state("COMPLETED")
    ns.until(lambda: ns.get(CONNECT, "server").get("status", {}).get("state") == "Ready")
    job, server = ns.get(APPLICATION, "job"), ns.get(CONNECT, "server")
    lose_everything(ns)

    restored_job, restored_server = restore(ns, job), restore(ns, server)
    until_told(ns, restored_job, WAITING)
    until_told(ns, restored_server, "Waiting")
    assert ns.objects() == []
    restore_status(ns, restored_job, job)
    restore_status(ns, restored_server, server)

    ns.until(lambda: ns.get(POD, "server-server"))
    generation = ns.edit(timeToLiveSeconds=600)["metadata"]["generation"]
    ns.until(lambda: ns.status()["observedGeneration"] == generation)
    assert (ns.state(), ns.outcomes(), ns.pods()) == ("COMPLETED", ["Succeeded"], [])


def test_with_no_status_only_a_rerun_made_after_the_restore_runs_the_job(ns, start_operator, proxy):
    operator = start_operator(proxy=proxy)
    ns.create(application("finished", "exit 0"))
    ns.create(application("running", "sleep 600"))
    ns.until_state("COMPLETED", "finished")
    assert ns.stoker("rerun", "finished").returncode == 0
    ns.until(lambda: len(ns.outcomes("finished")) == 2)
    ns.until_state("RUNNING", "running")
    backups = ns.list(APPLICATION)
    of_running = f"{labels.APP_NAME}=running"
    parts = [*ns.list(SERVICE, of_running), *ns.list(CONFIG_MAP), *ns.pods("running")]
    lose_everything(ns)

    # Velero restores pods before custom resources.
    for part in parts:
        restore(ns, part)
    finished, running = (restore(ns, each) for each in backups)
    server = restore(ns, SERVER | {"metadata": {"name": "server"}})
    old = ns.until_driver("running")
    for each in (finished, running):
        assert "stoker rerun" in until_told(ns, each, WAITING)[0]["message"]
    until_told(ns, server, "Waiting")
    assert is_untouched(ns, APPLICATION, running)
    assert is_untouched(ns, CONNECT, server)
    assert "restored from a backup" in ns.stoker("explain", "finished").stdout

    assert ns.stoker("rerun", "running").returncode == 0
    ns.until(lambda: [e for e in ns.events("running", WAITING) if "a minute" in e["message"]])
    assert "deletionTimestamp" not in ns.driver("running")["metadata"]

    # The operator follows the API server's clock, so this skips most of the minute.
    operator.kill()
    created = datetime.fromisoformat(running["metadata"]["creationTimestamp"])
    proxy.date_skew = RESTORE_SECONDS - 5 - (datetime.now(UTC) - created).seconds
    operator.start()

    new = ns.until_driver("running", other_than=old)
    ns.until_state("RUNNING", "running")
    submitted = datetime.fromisoformat(new["metadata"]["creationTimestamp"])
    assert (submitted - created).total_seconds() + proxy.date_skew >= RESTORE_SECONDS
    assert [owner["uid"] for owner in new["metadata"]["ownerReferences"]] == [uid_of(running)]
    assert is_held(new)
    ns.until(lambda: ns.get(CONNECT, "server").get("status", {}).get("state") == "Ready")
    # Its request for a rerun came with the backup.
    assert is_untouched(ns, APPLICATION, finished)
    assert ns.pods("finished") == []
