"""The second `stoker submit`, with scripted pods. The init containers really run."""

import json

import pytest

from stoker.core.kube.kinds import APPLICATION, CONFIG_MAP, SCHEDULE
from stoker.core.submission.shipping.config_map import shipped_in
from tests.support.manifests import application, config_map
from tests.support.namespace import name_of, uid_of
from tests.support.package_index import package_index, wheel


@pytest.fixture
def submit(ns, tmp_path):
    """Submits a script with this text, and gives what the command says."""

    def run(code, *flags):
        (tmp_path / "job.py").write_text(code)
        done = ns.stoker("submit", "job.py", "--image=scripted", *flags, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stderr

    return run


def shipped(ns):
    """The script in each ConfigMap of shipped files, by the ConfigMap's name."""
    found = (each for each in ns.list(CONFIG_MAP) if "-files-" in name_of(each))
    return {name_of(each): each.get("data", {}).get("job.py") for each in found}


def code_of(ns, driver):
    mounted = (each.get("configMap", {}).get("name") for each in driver["spec"]["volumes"])
    (code,) = filter(None, map(shipped(ns).get, mounted))
    return code


def test_an_application_restarts_only_for_a_change_and_keeps_its_history(ns, operator, submit):
    assert submit("one", "--update").endswith("sparkapplication/job created\n")
    first, created = ns.until_driver(), ns.get(APPLICATION, "job")
    assert submit("one", "--update").endswith("sparkapplication/job unchanged\n")
    assert "needs no restart" in submit("one", "--update", "--annotation=run-deadline=2h")
    assert ns.get(APPLICATION, "job")["metadata"]["generation"] == 1

    said = submit("two", "--update")
    assert "no longer has metadata.annotations[stoker.dev/run-deadline]\n" in said
    assert said.endswith("sparkapplication/job updated; it restarts\n")
    second = ns.until_driver(other_than=first)
    assert (code_of(ns, second), list(shipped(ns).values())) == ("two", ["two"])
    ns.play("job-driver", "exit 0")
    ns.until_state("COMPLETED")
    assert "unchanged; it is COMPLETED, and `stoker rerun`" in submit("two", "--update")

    assert submit("one", "--update").endswith("updated; it runs again\n")
    assert code_of(ns, ns.until_driver(other_than=second)) == "one"
    assert ns.outcomes() == ["Restarted", "Succeeded"]
    assert uid_of(ns.get(APPLICATION, "job")) == uid_of(created)


def test_a_suspended_application_stays_so(ns, operator, submit):
    submit("one")
    first = ns.until_driver()
    ns.edit(suspend=True)
    ns.until_state("SUSPENDED")
    assert "it is suspended, and its next run has the change" in submit("two", "--update")
    assert (ns.get(APPLICATION, "job")["spec"]["suspend"], ns.pods()) == (True, [])
    ns.edit(suspend=False)
    assert code_of(ns, ns.until_driver(other_than=first)) == "two"


def test_a_change_of_the_requirements_alone_restarts(ns, operator, submit, tmp_path):
    def versions():
        return ns.status().get("stoker", {}).get("pythonPackages", {}).get("versions")

    with package_index(wheel("tax", "1.0") | wheel("tax", "2.0")) as (url, _):
        flags = "--update", "--requirements=pins.txt", f"--annotation=python-index={url}"
        (tmp_path / "pins.txt").write_text("tax==1.0")
        submit("one", *flags)
        ns.until_equal(versions, ["tax==1.0"])
        (tmp_path / "pins.txt").write_text("tax==2.0")
        assert submit("one", *flags).endswith("updated; it restarts\n")
        ns.until_equal(versions, ["tax==2.0"])
        assert submit("one", *flags).endswith("unchanged\n")
    assert ns.status()["runs"][0]["pythonPackages"]["versions"] == ["tax==1.0"]


def test_a_schedule_is_found_by_name_and_its_run_keeps_the_old_code(ns, operator, submit):
    submit("one", "--schedule=0 0 29 2 *", "--time-zone=Europe/Paris")
    ns.stoker("trigger", "job", check=True)
    (run,) = map(name_of, ns.list(APPLICATION))
    first = ns.until_driver(run)
    assert "scheduledsparkapplication/job updated; runs that" in submit("two", "--update")
    assert submit("two", "--update").endswith("scheduledsparkapplication/job unchanged\n")
    spec = ns.get(SCHEDULE, "job")["spec"]
    assert (spec["schedule"], spec["timeZone"]) == ("0 0 29 2 *", "Europe/Paris")
    assert shipped(ns)[shipped_in(spec["template"])] == "two"

    ns.stoker("rerun", run, check=True)
    assert code_of(ns, ns.until_driver(run, other_than=first)) == "one"
    submit("three", "--update")
    assert sorted(shipped(ns).values()) == ["one", "three"]
    ns.delete(APPLICATION, run)
    ns.until_equal(lambda: list(shipped(ns).values()), ["three"])
    ns.delete(SCHEDULE, "job")
    ns.until_equal(lambda: shipped(ns), {})


def test_code_that_the_previous_release_shipped_is_collected(ns, submit):
    """It had a generated name, no label, and its job as the controller."""
    mount = {"name": "job-files-x7k2p", "path": "/etc/stoker/files"}
    app = ns.create(application(driver={"configMaps": [mount]}))
    owner = {key: app[key] for key in ("apiVersion", "kind")} | {"name": "job", "uid": uid_of(app)}
    owners = [owner | {"controller": True, "blockOwnerDeletion": True}]
    metadata = {"name": mount["name"], "ownerReferences": owners}
    ns.create(config_map("", {"job.py": "one"}) | {"metadata": metadata, "immutable": True})
    submit("two", "--update")
    assert list(shipped(ns).values()) == ["two"]


def test_a_job_that_is_deleted_and_submitted_at_once_has_its_code(ns, operator, submit):
    submit("one")
    driver = ns.until_driver()
    for _ in range(3):
        ns.delete(APPLICATION, "job")
        submit("one")
        driver = ns.until_driver(other_than=driver)
    (files,) = (ns.get(CONFIG_MAP, name) for name in shipped(ns))
    owners = [each["uid"] for each in files["metadata"]["ownerReferences"]]
    assert uid_of(ns.get(APPLICATION, "job")) in owners


def test_a_config_map_that_differs_is_replaced_only_by_an_update_that_harms_no_job(ns, operator):
    def submit(name, word, *flags):
        job = application(name, driver={"configMaps": [{"name": "words", "path": "/etc/words"}]})
        documents = config_map(f"of-{name}", {}), config_map("words", {"a": word}), job
        return ns.stoker("submit", "-", *flags, input="".join(map(json.dumps, documents)))

    def word():
        return ns.get(CONFIG_MAP, "words")["data"]["a"]

    assert submit("job", "1").returncode == 0
    first = ns.until_driver()
    for flags, why in (((), "replace it with --update"), (["--update"], "/job may still read it")):
        refused = submit("other", "2", *flags)
        assert (refused.returncode, why in refused.stderr) == (1, True), refused.stderr
    assert (ns.get(APPLICATION, "other"), ns.get(CONFIG_MAP, "of-other")) == (None, None)
    assert word() == "1"

    said = submit("job", "2", "--update").stderr
    assert said.endswith("configmap/words replaced\nsparkapplication/job updated; it restarts\n")
    ns.until_driver(other_than=first)
    assert word() == "2"
    ns.play("job-driver", "exit 0")
    ns.until_state("COMPLETED")
    assert (submit("other", "3", "--update").returncode, word()) == (0, "3")


@pytest.mark.parametrize(
    ("default", "flags", "account"),
    [("", [], "spark"), ("etl", [], "etl"), ("etl", ["--service-account=spark"], "spark")],
)
def test_the_guessed_account_yields_to_the_operators(
    ns, start_operator, submit, default, flags, account
):
    ns.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "etl"}})
    start_operator(f"--default-service-account={default}")
    submit("one", *flags)
    assert ns.until(ns.driver)["spec"]["serviceAccountName"] == account


def test_an_update_names_the_other_kind_that_has_its_name(ns, submit):
    submit("one")
    said = submit("one", "--update", "--schedule=@yearly")
    assert "sparkapplication/job has the same name, and stays as it is" in said
    assert "scheduledsparkapplication/job has the same name" in submit("two", "--update")
    assert sorted(shipped(ns).values()) == ["one", "two"]
