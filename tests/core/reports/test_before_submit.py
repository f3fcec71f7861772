"""What `stoker submit` refuses."""

from stoker.adapters.zones import find_zone
from stoker.core.reports.preview import check_before_submit
from tests.support.builders import T0, application
from tests.support.tables import cases

SIDECAR = {"name": "s", "image": "x", "volumeMounts": [{"name": "site", "mountPath": "/site"}]}


def check(**spec):
    return check_before_submit(application(**spec), "team", T0, find_zone)


def conf(**settings):
    return {"sparkConf": {"spark." + key.replace("_", "."): v for key, v in settings.items()}}


@cases(
    "spec",
    {
        "no image": {"image": None},
        "an image in conf": conf(kubernetes_container_image="x"),
        "more cores for a task": conf(task_cpus="2"),
        "off-heap with no size": conf(memory_offHeap_enabled="true"),
        "a task's device": conf(task_resource_gpu_amount="1"),
        "a principal alone": conf(kerberos_principal="me"),
        "no executors": conf(executor_instances="0"),
        "a limit below the usual request": {"driver": {"memoryLimit": "700m"}},
        "a volume of the site's template": {"driver": {"sidecars": [SIDECAR]}},
    },
)
def test_what_an_operator_could_cure_is_a_warning(spec):
    found = check(**spec)
    assert found.errors == ()
    assert found.warnings[0].endswith(", unless the operator's own defaults or flags see to it")


@cases(
    ("spec", "path"),
    {
        "a size": ({"driver": {"memory": "lots"}}, "spec.driver.memory"),
        "also behind a missing image": ({"image": None, "mode": "client"}, "spec.mode"),
        "a count": (conf(executor_instances="abc"), "spec.sparkConf[spark.executor.instances]"),
        "a typo": ({"drivr": {}}, "spec.drivr"),
        "the master": (conf(master="local"), "spec.sparkConf[spark.master]"),
    },
)
def test_what_none_could_is_an_error(spec, path):
    found = check(**spec)
    assert [each.path for each in found.errors] == [path]
    assert not [each for each in found.warnings if each.startswith(path)]


def test_only_warnings_that_hold_under_any_flags_are_passed_on():
    found = check(sparkConf={"other": "1"}, batchScheduler="volcano")
    assert (found.errors, [each.split(":")[0] for each in found.warnings]) == (
        (),
        ["spec.sparkConf[other]"],
    )
