"""`stoker.dev/right-size` on real jobs that ask for four times the memory they need.

`Recurring.tick` checks every run: it succeeds once, with the right answer and inside its limits.
"""

import json
from dataclasses import asdict
from statistics import median

import pytest

from tests.node.recurring import Recurring
from tests.support.release import ROOT

pytestmark = [pytest.mark.node, pytest.mark.right_size, pytest.mark.timeout(1800)]

_FIGURES = ROOT / "build" / "right-size.json"
_MOST_RUNS = 8

# What the jobs need, in MiB. A driver fits in the least that Spark accepts. With a heap of 768 the
# join spills and half of the cache goes to disk. The UDF's pod peaks at 900, with a heap of 170.
_DRIVER = {"memory": 512, "memoryOverhead": 384}
_JOBS = {
    "join": (600_000, {"memory": 1024}),
    "cached": (200_000, {"memory": 1024}),
    "udf": (1_500_000, {"memory": 512, "memoryOverhead": 896}),
}


@pytest.fixture(scope="module")
def figures():
    """They are written even if a test fails."""
    found = {}
    yield found
    _FIGURES.parent.mkdir(exist_ok=True)
    _FIGURES.write_text(json.dumps(found, indent=2, default=asdict))


def recurring(ns, name, job, *, times, right_size):
    rows, executor = _JOBS[job]
    spec = {
        role: {field: f"{times * size}m" for field, size in needed.items()}
        for role, needed in (("driver", _DRIVER), ("executor", executor))
    }
    return Recurring(ns, name, f"{job}.py", rows, spec, right_size=right_size)


def is_shrunk(tick):
    return tick.condition["status"] == "True"


def medians(ticks):
    return {
        "gib_hours": median(tick.gib_hours for tick in ticks),
        "seconds": median(tick.seconds for tick in ticks),
    }


@pytest.mark.parametrize("job", _JOBS)
def test_a_job_halves_its_memory_keeps_its_speed_and_survives_thrice_the_input(
    shared_ns, figures, job
):
    sized = recurring(shared_ns, job, job, times=4, right_size=True)
    plain = recurring(shared_ns, f"{job}-as-asked", job, times=4, right_size=False)
    found = figures[job] = {"ticks": sized.ticks, "ticks_as_asked": plain.ticks}

    # A step takes away half at most, so a quarter takes two.
    while sum(map(is_shrunk, sized.ticks)) < 2 and len(sized.ticks) < _MOST_RUNS:
        sized.tick()
    assert [tick.condition["reason"] for tick in sized.ticks[:3]] == ["Measuring"] * 3
    assert is_shrunk(sized.ticks[-1]), sized.ticks[-1]

    print("The timed runs start", flush=True)
    for _ in range(3):
        plain.tick()
        sized.tick()
    print("The timed runs have ended", flush=True)
    before = found["as_asked"] = medians(plain.ticks)
    after = found["right_sized"] = medians(sized.ticks[-3:])
    within_eight = sized.ticks[:_MOST_RUNS][-1]

    sized.set_input(3 * sized.rows)
    tripled = sized.tick()

    assert plain.ticks[0].limits == sized.ticks[0].limits
    assert within_eight.gib_hours <= before["gib_hours"] / 2
    assert after["gib_hours"] <= before["gib_hours"] / 2
    assert after["seconds"] <= 1.2 * before["seconds"]
    first_try = tripled.runs[0]["resized"]
    assert first_try["given"] != first_try["asked"]


def test_a_job_that_is_sized_right_is_left_alone(shared_ns, figures):
    fitting = recurring(shared_ns, "fitting", "cached", times=1, right_size=True)
    figures["fitting"] = {"ticks": fitting.ticks}

    while fitting.tick().condition["reason"] == "Measuring":
        assert len(fitting.ticks) < _MOST_RUNS

    assert fitting.ticks[-1].condition["reason"] == "Fits"
    assert all(tick.limits == {"driver": 896, "executor": 1433} for tick in fitting.ticks)
