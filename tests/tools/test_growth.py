import pytest
from msgspec import json
from returns.result import Failure

from tools.bench.growth import CASES, count_for, measured
from tools.bench.report import rows

REFUSED = {
    "$(A) by the length of memory",
    "${spark.a} in a cycle",
    "options by a volume's name",
    "volumes at one path",
    "devices",
    "digits",
    "local dirs",
    "a label's key",
    "bad labels",
    "values of the wrong type",
    "a cron list",
}


@pytest.mark.parametrize("name", CASES)
def test_a_case_has_its_size_and_is_refused_only_if_meant_to_be(name):
    work, make = CASES[name]
    value = make(count_for(make, 10_000))
    assert 8000 < len(json.encode(value)) < 10_500
    assert isinstance(work(value), Failure) == (name in REFUSED)


def test_a_measurement_gives_both_figures():
    assert measured("labels", 1000, tries=1).keys() == {"seconds", "ratio"}


@pytest.mark.parametrize(("ratio", "met"), [(20, True), (21, False)])
def test_the_row_names_the_steepest_and_the_slowest(ratio, met):
    cases = {"a": {"ratio": ratio, "seconds": 1}, "b": {"ratio": 9, "seconds": 2}}
    [(_, _, said, verdict)] = rows({"size": {}, "growth": cases})
    assert said == f"at worst {ratio}.0 × (a); the slowest at full size takes 2.00 s (b)"
    assert verdict is met
