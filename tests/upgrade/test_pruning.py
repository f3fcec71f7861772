"""Today's CRDs drop stray keys that the preview's kept, and its operator takes that for an edit."""

import json

import pytest

from stoker.app.sandbox.cluster import Cluster
from stoker.core.kube.kinds import APPLICATION
from tests.support.manifests import application
from tests.support.namespace import Namespace, uid_of
from tests.support.operator_process import Operator
from tests.upgrade import scene

VOLUMES = {
    "clean": {"name": "a", "emptyDir": {}},
    "stray": {"name": "a", "emptydir": {"medium": "Memory"}},
}


@pytest.mark.parametrize("stopped_first", [True, False])
def test_a_job_with_a_stray_key_survives_if_the_preview_is_stopped_first(releases, stopped_first):
    release = releases["preview"]
    with Cluster(release.crds()) as cluster:
        ns = Namespace(cluster, "team")
        old = Operator(cluster, release=release).start()
        for name, volume in VOLUMES.items():
            ns.create(application(name, volumes=[volume]))
            ns.until_ready(name)
        drivers = {name: ns.driver(name) for name in VOLUMES}
        (finding,) = json.loads(ns.stoker("doctor", "-o", "json").stdout)["findings"]
        assert [(case["object"], case["detail"][:24]) for case in finding["cases"]] == [
            ("SparkApplication team/stray", "spec.volumes[0].emptydir")
        ]

        if stopped_first:
            old.stop()
        assert ns.stoker("prepare", "--crds").stdout == "applied the CRDs\n"
        ns.until(lambda: ns.get(APPLICATION, "stray")["spec"]["volumes"] == [{"name": "a"}])
        if not stopped_first:
            # It sees the pruned spec with the application's next change.
            ns.patch(APPLICATION, "stray", {"metadata": {"annotations": {"a": "b"}}})
            ns.until_driver("stray", other_than=drivers["stray"])
            old.stop()
        Operator(cluster).start()
        ns.until(lambda: all(ns.status(n)["stoker"]["fingerprint"][:3] == "v2-" for n in VOLUMES))

        kept = {name: uid_of(ns.driver(name)) == uid_of(drivers[name]) for name in VOLUMES}
        assert kept == {"clean": True, "stray": stopped_first}
        scene.until_states(ns, dict.fromkeys(VOLUMES, "RUNNING"))
        runs = {name: ns.status(name)["stoker"]["run"] for name in VOLUMES}
        assert runs == {"clean": 1, "stray": 1 if stopped_first else 2}
