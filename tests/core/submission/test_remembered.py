"""What is remembered of one application spares work for the next, and never changes its result."""

import pytest

from stoker.core.api.application import manifest_of
from stoker.core.api.platform import Platform
from stoker.core.submission import pod_rules
from stoker.core.submission.render import plan_run
from stoker.core.submission.run_ids import ANY_RUN, run_of, without_ids
from tests.core.submission.rendering import plan, problems, properties
from tests.support.builders import app


def test_pods_that_differ_only_in_their_run_and_arguments_are_checked_once():
    pod_rules._remembered.cache_clear()
    for number in range(3):
        job = app({"name": f"job-{number}"}, arguments=[f"--day={number}"])
        plan_run(manifest_of(job), run_of(f"uid-{number}", 1, "v2-a"), Platform()).unwrap()
    assert pod_rules._remembered.cache_info().misses == len(["driver", "executor"])


@pytest.mark.parametrize("role", ["driver", "executor"])
def test_a_sound_pod_does_not_vouch_for_one_that_is_nearly_the_same(role):
    def with_variable(name):
        return problems(**{role: {"env": [{"name": name, "value": "1"}]}})

    assert with_variable("A_B") == []
    for _ in range(2):
        assert [each.split(":")[0] for each in with_variable("A=B")] == [f"spec.{role}.env[0].name"]
    assert with_variable("A_B") == []


def test_each_id_of_a_run_gives_way_to_the_same_id_of_any_run():
    def text(run):
        return f"{run.submission_id} {run.application_id} {run.token} 0123456789abcdef".encode()

    run = run_of("uid", 2, "v2-a")
    assert without_ids(text(run), run) == text(ANY_RUN)


def test_applications_with_the_same_keys_keep_their_own_values():
    for team in ("a", "b"):
        made = plan(sparkConf={"spark.kubernetes.driver.label.team": team})
        assert made.driver["metadata"]["labels"]["team"] == team
        assert properties(made)["spark.kubernetes.driver.label.team"] == team
