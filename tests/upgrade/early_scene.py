"""A small namespace, for an upgrade in which the operator is replaced and the CRDs are not.

That is what `helm upgrade` does without the chart's hook. The API server then drops every field
of a status that the earlier CRDs do not list.
"""

from stoker.core.kube.kinds import CONNECT, POD, SCHEDULE
from tests.support.manifests import SCRIPT, application
from tests.support.namespace import name_of
from tests.upgrade import scene

_APPLICATIONS = ("running", "edited", "finishes", "retries", "mistyped")
STATES = dict.fromkeys(_APPLICATIONS, "RUNNING") | {"timetable": "Scheduled", "server": "Ready"}
UNTOUCHED = ("running", "timetable", "server")

# After `go_on`: the state, the number of the latest run, and the outcomes of those that have ended.
GOES_ON = {
    "running": ("RUNNING", 1, []),
    "edited": ("RUNNING", 2, ["Restarted"]),
    "finishes": ("COMPLETED", 1, ["Succeeded"]),
    "retries": ("RUNNING", 2, ["Failed"]),
    "new": ("COMPLETED", 1, ["Succeeded"]),
}


def create(ns):
    retry = {"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 1}
    for name in _APPLICATIONS:
        ns.create(application(name, restartPolicy=retry if name in ("running", "retries") else {}))
    timetable = {"schedule": "@every 24h", "template": application(script="exit 0")["spec"]}
    ns.create(scene.manifest(SCHEDULE, "timetable", timetable))
    template = {"metadata": {"annotations": {SCRIPT: f"sleep {scene.HOUR}"}}}
    server = {"image": "scripted", "server": {"template": template}, "executor": {}}
    ns.create(scene.manifest(CONNECT, "server", server))


def until_arranged(ns):
    for name in _APPLICATIONS:
        ns.until_ready(name)
    scene.until_states(ns, STATES)


def edit_in_between(ns):
    ns.edit("edited", arguments=["new"])


def go_on(ns):
    """End some runs and begin others, one of them with an edit that must be refused."""
    ns.edit("mistyped", restartPolicy={"type": "Always"}, driver={"memory": "2 gigs"})
    ns.until(lambda: ns.condition("SpecValid", "mistyped"))
    ns.create(application("new"))
    failed = ns.driver("retries")
    for name, code in (("finishes", 0), ("mistyped", 0), ("retries", 1)):
        ns.play(f"{name}-driver", f"exit {code}")
    ns.until_driver("retries", other_than=failed)

    # A driver of today's making is held, so it goes only if its end could be recorded.
    driver = name_of(ns.until_driver("new"))
    ns.play(driver, "exit 0")
    ns.until(lambda: ns.get(POD, driver)["status"]["phase"] == "Succeeded")
    ns.delete(POD, driver)
    ns.until(lambda: not ns.get(POD, driver))

    ns.until(lambda: ns.status("mistyped").get("runs"))
    scene.until_states(ns, {name: state for name, (state, _, _) in GOES_ON.items()})
