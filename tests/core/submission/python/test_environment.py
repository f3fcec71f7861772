"""The pods and the properties of a job that has Python packages or shipped code."""

import pytest

from stoker.core.submission.python.installer import SCRIPT
from tests.core.submission.python.installing import (
    CODE,
    SHIPPED,
    SITE,
    arguments,
    asking,
    installer,
    settings,
)
from tests.core.submission.rendering import executor_template, plan, properties
from tests.support.goldens import assert_golden
from tests.support.tables import cases

ARCHIVE = "file:///var/cache/stoker-python/packages.tar.gz#stoker-python"
MAIN = "local:///etc/stoker/files/etl.py"
WHEEL = SHIPPED + "shop-1-py3-none-any.whl"
PATH = [SITE, "stoker-python", "../stoker-python"]
OWN_PATH = {"env": [{"name": "PYTHONPATH", "value": "/own"}]}
CONF_PATH = {"sparkConf": {"spark.executorEnv.PYTHONPATH": "/conf"}}
READ_ONLY = {"securityContext": {"readOnlyRootFilesystem": True}}
WORK = "/var/cache/stoker-work"
AMD, ARM = ({"nodeSelector": {"kubernetes.io/arch": each}} for each in ("amd64", "arm64"))
DRIVERS_ARCH = "spark.kubernetes.driver.node.selector.kubernetes.io/arch"


def test_the_drivers_pod():
    driver = OWN_PATH | {
        "securityContext": {"runAsUser": 7},
        "envFrom": [{"configMapRef": {"name": "c"}}],
        "initContainers": [{"name": "first", "image": "x"}],
    }
    pod = plan(asking("shop==1\nyaml", "https://a/simple", "login"), driver=driver).driver
    assert arguments(pod)[0] == SCRIPT
    shown = installer(pod) | {"args": ["SCRIPT", *installer(pod)["args"][1:]]}
    inits = [pod["spec"]["initContainers"][0], shown]
    assert_golden("python", "driver", pod["spec"] | {"initContainers": inits})


def test_the_folder_comes_first_on_the_path_and_spark_serves_its_archive():
    deps = {"pyFiles": ["s3a://b/a.zip", WHEEL, CODE], "archives": ["s3a://b/env.tgz#env"]}
    made = plan(deps=deps)
    assert properties(made) == properties(plan()) | {
        "spark.submit.pyFiles": f"local://{SITE}.zip,s3a://b/a.zip",
        "spark.archives": f"s3a://b/env.tgz#env,{ARCHIVE}",
    }
    assert settings(made.driver)["unpack"] == [each[7:] for each in (WHEEL, CODE)]


@cases(
    ("requirements", "spec"),
    {
        "an empty list": ("# none\n", {}),
        "only Spark's own": ("PySpark[sql]==4.0.0\npy4j", {}),
        "a zip of the user's": ("", {"deps": {"pyFiles": ["s3a://b/stoker-code.zip"]}}),
        "a jar": ("shop", {"mainApplicationFile": "local:///a.jar", "mainClass": "A"}),
    },
)
def test_a_job_that_needs_no_installer_is_rendered_as_before(requirements, spec):
    made, plain = plan(asking(requirements), **spec), plan(**spec)
    assert (made.driver, made.dependents) == (plain.driver, plain.dependents)


def test_each_init_container_copies_the_properties_of_the_one_before():
    notes = asking()["annotations"] | {"stoker.dev/secret-conf": "a=b:c"}
    pod = plan({"annotations": notes}, deps={"packages": ["a:b:1"]}).driver["spec"]
    python, ivy, secrets = pod["initContainers"]
    written, given = python["args"][1:3]
    assert given == "/opt/spark/conf/spark.properties"
    assert (ivy["name"], ivy["command"][-1]) == ("stoker-ivy", written)
    assert (secrets["name"], secrets["command"][-1]) == ("stoker-secret-conf", ivy["command"][-2])
    assert pod["containers"][0]["args"][1:3] == ["--properties-file", secrets["command"][-2]]
    for reader in (ivy, secrets):
        assert python["volumeMounts"][-1] in reader["volumeMounts"]


@cases(
    ("main", "files", "runs", "beside"),
    {
        "with code": (MAIN, [CODE], f"local://{SITE}/etl.py", "/etc/stoker/files"),
        "with only a wheel": (MAIN, [WHEEL], MAIN, ""),
        "in the image": ("local:///etl.py", [CODE], "local:///etl.py", ""),
    },
)
def test_a_shipped_main_file_runs_beside_its_packages(main, files, runs, beside):
    pod = plan(mainApplicationFile=main, deps={"pyFiles": files}).driver
    assert (pod["spec"]["containers"][0]["args"][-1], settings(pod)["beside"]) == (runs, beside)


def test_a_wheel_that_is_not_shipped_is_put_on_the_executors_path():
    wheels = ["s3a://b/a-1%2Bx.whl", "local:///opt/b%20c.whl", "local:/d.whl"]
    made = plan(deps={"pyFiles": wheels})
    assert properties(made)["spark.submit.pyFiles"] == ",".join([f"local://{SITE}.zip", *wheels])
    assert (settings(made.driver)["path"], settings(made.driver)["unpack"]) == (
        [*PATH, "a-1+x.whl", "../a-1+x.whl", "/opt/b c.whl", "/d.whl"],
        [],
    )


@cases(
    ("spec", "kept"),
    {
        "none": ({}, ""),
        "the driver's is not theirs": ({"driver": OWN_PATH}, ""),
        "another variable": ({"executor": {"env": [{"name": "A", "value": "b"}]}}, ""),
        "a variable": ({"executor": OWN_PATH}, "$(PYTHONPATH)"),
        "a template": (
            {"executor": {"template": {"spec": {"containers": [{"name": "a"} | OWN_PATH]}}}},
            "$(PYTHONPATH)",
        ),
        "a property": (CONF_PATH, "/conf"),
        "both": (CONF_PATH | {"executor": OWN_PATH}, "/conf:/own"),
    },
)
def test_the_executors_keep_their_own_path(spec, kept):
    pod = plan(asking(), **spec).driver
    assert settings(pod)["ownPath"] == kept
    assert "PYTHONPATH" not in [each["name"] for each in installer(pod)["env"]]


def test_the_kubelet_expands_nothing():
    line = "a @ https://u:${WORD}@h/$(SPARK_USER)$$.whl"
    made = installer(plan(asking(line, "https://h/$(SPARK_USER)"), executor=OWN_PATH).driver)
    assert made["args"][4:] == ["a @ https://u:$${WORD}@h/$$(SPARK_USER)$$$$.whl"]
    assert [each for each in made["args"] if "$" in each.replace("$$", "")] == []
    assert [each for each in made["command"] if "$$" in each or "$(" in each] == []


@pytest.mark.parametrize(
    ("given", "told"), [(None, "4.0.0"), ("3.5.1", "3.5.1"), ("4.1.0-preview1", "4.1.0")]
)
def test_the_installer_is_told_the_manifests_spark_version(given, told):
    assert settings(plan(asking(), sparkVersion=given).driver)["sparkVersion"] == told


@cases(
    ("spec", "is_one"),
    {
        "named twice": ({"driver": {"image": "spark:4"}}, True),
        "the driver's own": ({"driver": {"image": "other"}}, False),
        "the executors' own": ({"executor": {"image": "other"}}, False),
        "both their own": ({"driver": {"image": "a"}, "executor": {"image": "a"}}, True),
        "one architecture": ({"driver": ARM, "executor": ARM}, True),
        "only the executors select one": ({"executor": ARM}, True),
        "two architectures": ({"driver": AMD, "executor": ARM}, False),
        "the executors' in a template": (
            {"driver": AMD, "executor": {"template": {"spec": ARM}}},
            False,
        ),
        "the driver's in a property": (
            {"sparkConf": {DRIVERS_ARCH: "amd64"}, "executor": ARM},
            False,
        ),
    },
)
def test_the_installer_is_told_whether_the_roles_share_an_image(spec, is_one):
    assert settings(plan(asking(), **spec).driver)["oneImage"] is is_one


def added_folders(made, role):
    pod = (made.driver if role == "driver" else executor_template(made))["spec"]
    [spark] = (each for each in pod["containers"] if each["name"].startswith("spark-"))
    names = ("stoker-tmp", "stoker-work")
    mounts = [each for each in spark.get("volumeMounts", ()) if each["name"] in names]
    volumes = [each for each in pod.get("volumes", ()) if each["name"] in names]
    assert volumes == [{"name": each["name"], "emptyDir": {}} for each in mounts]
    return [each["mountPath"] for each in mounts], spark.get("workingDir")


@pytest.mark.parametrize("role", ["driver", "executor"])
@cases(
    ("volume", "mounted", "expected"),
    {
        "neither": ("own", "/tm", (["/tmp", WORK], WORK)),
        "only a folder in /tmp": ("own", "/tmp/a", (["/tmp", WORK], WORK)),
        "/tmp": ("own", "/tmp/", ([WORK], WORK)),
        "/tmp for Spark's scratch": ("spark-local-dir-1", "/tmp", ([WORK], WORK)),
        "the working directory": ("own", "/opt/spark/work-dir", (["/tmp"], None)),
    },
)
def test_a_read_only_root_gets_the_folders_that_it_lacks(role, volume, mounted, expected):
    pod = READ_ONLY | {
        "volumeMounts": [{"name": volume, "mountPath": mounted}],
        "sidecars": [{"name": "beside", "image": "x"}],
    }
    made = plan(asking(), volumes=[{"name": volume, "emptyDir": {}}], **{role: pod})
    assert added_folders(made, role) == expected
    assert added_folders(made, "executor" if role == "driver" else "driver") == ([], None)


def test_a_working_directory_on_a_volume_stays():
    spark = READ_ONLY | {
        "name": "spark-kubernetes-driver",
        "workingDir": "/data/run",
        "volumeMounts": [{"name": "data", "mountPath": "/data"}],
    }
    pod = {"containers": [spark], "volumes": [{"name": "data", "emptyDir": {}}]}
    made = plan(asking(), driver={"template": {"spec": pod}})
    assert added_folders(made, "driver") == (["/tmp"], "/data/run")


def test_a_read_only_root_gets_them_for_shipped_files_and_for_no_other_job():
    files = {"configMaps": [{"name": "m", "path": "/etc/stoker/files"}]}
    made = plan(driver=READ_ONLY | files, executor=READ_ONLY)
    assert (
        added_folders(made, "driver") == added_folders(made, "executor") == (["/tmp", WORK], WORK)
    )
    made = plan(driver=READ_ONLY, executor=READ_ONLY)
    assert added_folders(made, "driver") == added_folders(made, "executor") == ([], None)
