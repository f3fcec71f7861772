import pytest

from tests.core.submission.spark.submissions import (
    APP_ID,
    DRIVER,
    EXECUTOR,
    TOKEN,
    built,
    problems,
    under,
)


@pytest.mark.parametrize(
    ("name", "label", "prefix"),
    [
        (" My_Orders--v2.1! ", "my-orders-v2-1", "my-orders-v2-1"),
        ("24h", "24h", "x4h"),
        ("a1", "a1", "a1"),
        ("(東京) x", "x", "x"),
        ("a" * 35, "a" * 35, "a" * 35),
        ("a" * 36, "a" * 36, "spark"),
        ("a" * 62 + ".b", "a" * 62, "spark"),
        (" " + "a" * 64, "a" * 63, "spark"),
    ],
)
def test_the_application_name_becomes_a_label_and_a_service_name(name, label, prefix):
    objects = built({"spark.app.name": name})
    assert objects.pod["metadata"]["labels"]["spark-app-name"] == label
    assert objects.service["metadata"]["name"] == f"{prefix}-{TOKEN}-driver-svc"


def test_labels_get_the_application_id_and_the_service_selects_them():
    conf = {
        DRIVER + "label.example.com/id": "{{APP_ID}}{{EXECUTOR_ID}}",
        DRIVER + "label.empty": "",
        EXECUTOR + "label.id": "x-{{EXECUTOR_ID}}",
    }
    objects = built(conf)
    labels = built().pod["metadata"]["labels"] | {"example.com/id": APP_ID, "empty": ""}
    assert objects.pod["metadata"]["labels"] == objects.service["spec"]["selector"] == labels
    assert objects.properties == built().properties | conf


def test_no_setting_changes_the_labels_by_which_pods_are_tracked():
    tracked = {"spark-role": "other", "spark-app-selector": "other"}
    conf = under(DRIVER + "label.", tracked) | under(EXECUTOR + "label.", tracked)
    assert built(conf | {EXECUTOR + "label.spark-exec-id": "7"}) == built()


@pytest.mark.parametrize(
    "key",
    [
        DRIVER + "label.spark-app-name",
        DRIVER + "label.spark-version",
        EXECUTOR + "label.spark-app-name",
        EXECUTOR + "label.spark-version",
        EXECUTOR + "label.spark-exec-resourceprofile-id",
    ],
)
def test_sparks_other_labels_are_refused(key):
    assert problems({key: "a"}) == [
        f"{key}: is a label that Spark keeps for itself; choose another key"
    ]


@pytest.mark.parametrize("prefix", [DRIVER, EXECUTOR, DRIVER + "service."])
def test_a_label_that_kubernetes_would_refuse_is_named(prefix):
    conf = under(prefix + "label.", {"a b": "ok", "long": "x" * 64, "longest": "x" * 63})
    assert problems(conf) == [
        f"{prefix}label.a b: must be a key such as team or example.com/team, not 'a b'",
        f"{prefix}label.long: must be at most 63 letters, digits, '-', '_' and '.', with a letter "
        f"or digit at each end, not '{'x' * 64}'",
    ]


def test_an_executors_label_is_checked_with_the_first_id():
    assert built({EXECUTOR + "label.a": "x" * 62 + "{{EXECUTOR_ID}}"})
