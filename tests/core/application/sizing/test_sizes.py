"""The size that a manifest asks for, and the least that it allows."""

import pytest
from msgspec.structs import replace

from stoker.core.api.application import manifest_of
from stoker.core.api.measured import Sizing
from stoker.core.api.namespace_rules import NO_RULES
from stoker.core.application.policy import Policy
from stoker.core.application.sizing.sizes import sizing_of
from tests.core.application.sizing.measurements import ASKED, LEAST, SPEC, size
from tests.support.builders import app, merged
from tests.support.queues import limit_range, rules
from tests.support.tables import cases

OVERHEADS = {"driver_overhead": 1024, "executor_overhead": 2048}
VOLUME = "spark.kubernetes.executor.volumes.emptyDir.a."


def sizing(limits=NO_RULES, **spec):
    return sizing_of(manifest_of(app(**merged(SPEC, spec))), Policy().platform, limits)


def in_template(**spec):
    return {"executor": {"template": {"spec": spec}}}


def test_the_size_of_a_manifest():
    assert sizing() == Sizing(size=ASKED, least=LEAST)
    assert (sizing(driver={"memory": "much"}), sizing(driver=7)) == (None, None)


@pytest.mark.parametrize(("file", "overhead"), [("job.py", 1638), ("job.jar", 409)])
def test_an_overhead_that_is_not_set_is_sparks_own(file, overhead):
    roles = {role: {"memory": "4g", "memoryOverhead": None} for role in SPEC}
    found = sizing(mainApplicationFile=f"local:///{file}", mainClass="Job", **roles)
    assert found.size == size(4096, overhead, 4096, overhead, 4)


def test_dynamic_allocation_has_no_number_of_executors_and_a_local_master_none_at_all():
    dynamic = sizing(dynamicAllocation={"enabled": True, "maxExecutors": 9})
    assert dynamic == Sizing(size=replace(ASKED, executors=0), least=replace(LEAST, executors=0))
    local = sizing(driver={"kubernetesMaster": "local[2]"})
    assert local == Sizing(size=size(4096, 1024, 0, 0, 0), least=size(512, 384, 0, 0, 0))


@cases(
    ("spec", "expected"),
    {
        "a small job": (
            {"driver": {"memory": "480m", "memoryOverhead": "100m"}},
            {"driver_heap": 480, "driver_overhead": 100},
        ),
        "a first heap size": ({"driver": {"javaOptions": "-Xms2g"}}, {"driver_heap": 4096}),
        "in the default options": (
            {"sparkConf": {"spark.executor.defaultJavaOptions": "-XX:NewSize=1g"}},
            {"executor_heap": 8192},
        ),
        "local directories in memory": (
            {"sparkConf": {"spark.kubernetes.local.dirs.tmpfs": "true"}},
            OVERHEADS,
        ),
        "a volume in memory": (
            in_template(volumes=[{"name": "a", "emptyDir": {"medium": "Memory"}}]),
            {"executor_overhead": 2048},
        ),
        "one from Spark's settings": (
            {"sparkConf": {VOLUME + "mount.path": "/a", VOLUME + "options.medium": "Memory"}},
            OVERHEADS,
        ),
        "a volume on disk": (in_template(volumes=[{"name": "a", "emptyDir": {}}]), {}),
        "the pod's own resources": (
            in_template(resources={"limits": {"memory": "16Gi"}}),
            {"executor_heap": 8192, "executor_overhead": 2048},
        ),
    },
)
def test_what_a_manifest_does_not_let_shrink(spec, expected):
    assert sizing(**spec).least == replace(LEAST, **expected)


def test_a_pod_stays_as_large_as_the_namespaces_limit_ranges_demand():
    ranges = limit_range(min={"memory": "1Gi"}), limit_range(min={"memory": "2G"})
    least = sizing(rules({}, *ranges)).least
    assert repr(least) == repr(replace(LEAST, driver_heap=1524, executor_heap=1524))


@pytest.mark.parametrize(
    ("text", "seconds"), [("30s", 30), (" 1MIN ", 60), ("2m", 120), ("2500", 3), ("soon", 10)]
)
def test_the_heartbeat(text, seconds):
    conf = {"spark.executor.heartbeatInterval": text}
    assert sizing(sparkConf=conf).heartbeat_seconds == seconds


@pytest.mark.parametrize(
    ("text", "fraction"), [("0.3", 0.3), ("1", 1), ("1.5", 0.6), ("0", 0.6), ("nan", 0.6)]
)
def test_the_memory_fraction(text, fraction):
    assert sizing(sparkConf={"spark.memory.fraction": text}).memory_fraction == fraction


def test_the_overhead_makes_up_what_the_whole_heap_lacks_of_a_limit_range():
    least = sizing(rules({}, limit_range(min={"memory": "4896Mi"}))).least
    assert least == size(4096, 800, 4512, 384, 1)
