"""The manifest that a main file and its flags stand for."""

import pytest

from stoker.core.submission.shipping.flags import JobFlags, manifest_for, misuse_of, spark_account
from tests.support.goldens import assert_golden

EVERY = JobFlags(
    arguments=("--day", "1"),
    image="i",
    name="given",
    main_class="a.B",
    service_account="sa",
    conf={"a": "b"},
    env={"A": "$(B)"},
    label={"team": "c"},
    annotation={"run-deadline": "2h", "example.com/d": "e"},
    files=("f",),
    jars=("j",),
    archives=("z",),
    packages=("a:b:1",),
    exclude_packages=("c:d",),
    repositories=("https://r",),
    driver_cores=1,
    driver_memory="2g",
    executor_cores=3,
    executor_memory="4g",
    num_executors=5,
    retries=6,
)


def test_a_main_files_manifest():
    nightly = JobFlags(schedule="@daily", time_zone="UTC", py_files=("p",), retries=0)
    made = [
        manifest_for("a/2_My Job_.py", JobFlags(), "guess"),
        manifest_for("数.py", nightly),
        manifest_for("x" * 39 + "_y.py", JobFlags()),
        manifest_for("a.jar", EVERY, "guess"),
    ]
    assert_golden("schedule", "scripts", made)


def test_the_account_is_guessed_only_where_it_is_plain():
    accounts = (["default", "a-spark", "spark"], ["default", "a-spark"], ["a-spark", "b-spark"], [])
    assert [*map(spark_account, accounts)] == ["spark", "a-spark", None, None]


@pytest.mark.parametrize(
    ("file", "flags", "why"),
    [
        ("a.yaml", {}, ""),
        ("a.yaml", {"retries": 0}, "only a .py file or a jar takes"),
        ("a.py", {"time_zone": "UTC"}, "--time-zone goes only with --schedule"),
        ("a.py", {"time_zone": "UTC", "schedule": "@daily", "requirements": ("r",)}, ""),
        ("a.py", {"main_class": "A"}, "--class goes only with a jar"),
        ("a.py", {"requirements": ("r",), "annotation": {"python-requirements": ""}}, "give --req"),
        ("a.jar", {"main_class": "A"}, ""),
        ("a.jar", {"py_files": ("a",)}, "--requirements and --py-files go only with a .py file"),
        ("a.jar", {"requirements": ("r",)}, "--requirements and --py-files go only"),
    ],
)
def test_flags_that_do_not_go_together(file, flags, why):
    found = misuse_of(file, JobFlags(**flags))
    assert found.startswith(why) and bool(found) == bool(why)
