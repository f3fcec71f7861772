import pytest

from stoker.core.api.platform import Platform
from stoker.core.submission.spark.conf_files import files_to_send, spark_defaults, template_file
from tests.core.submission.spark.submissions import DRIVER, EXECUTOR, K8S

POD = {"spec": {"hostNetwork": True}}
PLATFORM = Platform(
    conf_dir="/etc/spark/",
    conf_files={"pod.yaml": "", "b.yaml": "", "broken.yaml": ""},
    pod_templates={"pod.yaml": POD, "b.yaml": {}},
)


def test_defaults_are_trimmed_as_spark_trims_them():
    text = "spark.a  one two \t\nspark.b=\\ \\nline\\n\\t\n"
    assert spark_defaults({"spark-defaults.conf": text}) == {
        "spark.a": "one two",
        "spark.b": "\nline\n",
    }
    assert spark_defaults({"other.conf": text}) == {}


def test_archives_samples_and_sparks_own_settings_are_not_sent():
    kept = ["log4j2.properties", "spark-env.sh", "pod.yaml", "my-spark.conf"]
    dropped = ["a.gz", "a.zip", "a.jar", "a.tar", "a.template", "spark-a.conf", "spark.properties"]
    files = {name: name.upper() for name in kept + dropped}
    assert files_to_send(files, {}) == {name: name.upper() for name in kept}


@pytest.mark.parametrize(("room", "sent"), [(2, ""), (3, "c"), (5, "c"), (6, "bc"), (12, "abc")])
def test_the_smallest_files_are_sent_while_there_is_room(room, sent):
    files = {"a": "12345", "b": "12", "c": "1"}
    assert files_to_send(files, {K8S + "configMap.maxSize": str(room)}) == {
        name: files[name] for name in sent
    }


@pytest.mark.parametrize(
    "path",
    [
        "pod.yaml",
        " /etc/spark/pod.yaml ",
        "file:///etc/spark/pod.yaml",
        "file:/etc/spark/pod.yaml",
        "local:///etc/spark/pod.yaml",
    ],
)
def test_a_template_file_is_found_by_its_name_or_its_path(path):
    conf = {DRIVER + "podTemplateFile": path}
    assert template_file(conf, "driver", PLATFORM).unwrap() == POD
    assert template_file(conf, "executor", PLATFORM).unwrap() is None


@pytest.mark.parametrize(
    "path", ["/etc/passwd", "/other/pod.yaml", "../pod.yaml", "s3a://pod.yaml"]
)
@pytest.mark.parametrize(
    ("platform", "has"), [(PLATFORM, "b.yaml, pod.yaml"), (Platform(), "none")]
)
def test_no_other_file_can_be_named(path, platform, has):
    key = EXECUTOR + "podTemplateFile"
    assert str(template_file({key: path}, "executor", platform).failure()) == (
        f"{key}: may name only a pod template in the operator's --spark-conf-dir (has: {has}); "
        "or put the pod in spec.executor.template"
    )


def test_a_loaded_file_that_holds_no_pod_is_named():
    key = DRIVER + "podTemplateFile"
    assert str(template_file({key: "broken.yaml"}, "driver", PLATFORM).failure()) == (
        f"{key}: broken.yaml in --spark-conf-dir is not a pod in YAML or JSON; "
        "or put the pod in spec.driver.template"
    )
