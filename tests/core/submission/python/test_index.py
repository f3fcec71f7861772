"""Which index a run installs from, and who gets its credentials."""

import pytest
from msgspec import json

from stoker.core.api.platform import Platform
from stoker.core.application.spark_policies.in_force import fault_of, in_force
from tests.core.schedule.test_schedule import Cron, name
from tests.core.submission.python.installing import CODE, asking, installer, notes, settings
from tests.core.submission.rendering import plan, problems
from tests.support.conversation import Job
from tests.support.spark_policies import rules, spark_policy, under
from tests.support.tables import cases

FLAG, POLICY, OWN = (f"https://{each}.example.com/simple" for each in ("flag", "policy", "own"))
FLAGS = {"python_index": FLAG, "python_index_secret": "of-flag"}
OF_POLICY = (POLICY, "of-policy")
INDEX = "metadata.annotations[stoker.dev/python-index]: "
SECRET = "metadata.annotations[stoker.dev/python-index-secret]: "
NO_URL = "expected a URL such as https://packages.example.com/simple"


def source(pod):
    env = [each for each in installer(pod)["env"] if each["name"].startswith("STOKER_INDEX")]
    return settings(pod)["index"], *{each["valueFrom"]["secretKeyRef"]["name"] for each in env}


@pytest.mark.parametrize("scheduled", [False, True], ids=["an application", "a schedule"])
@cases(
    ("policy", "own", "expected"),
    {
        "the flags": ((), (), (FLAG, "of-flag")),
        "a policy over them": (OF_POLICY, (), OF_POLICY),
        "the job over both": (OF_POLICY, (OWN, "own"), (OWN, "own")),
        "a policy's index alone": ((POLICY,), (), (POLICY,)),
        "a job's index alone": (OF_POLICY, (OWN,), (OWN,)),
        "a job's index, and a policy's Secret": ((None, "of-policy"), (OWN,), (OWN,)),
        "a policy's Secret alone": ((None, "of-policy"), (), (FLAG, "of-policy")),
        "a job's Secret alone": (OF_POLICY, (None, "own"), (POLICY, "own")),
        "the policy's index again": (OF_POLICY, (POLICY,), OF_POLICY),
        "the flag's index again": (OF_POLICY, (FLAG,), (FLAG, "of-flag")),
        "a job that wants no Secret": (OF_POLICY, (None, ""), (POLICY,)),
        "a job that wants its image's index": (OF_POLICY, ("", "own"), ("",)),
    },
)
def test_the_nearest_index_wins_and_gets_no_others_secret(scheduled, policy, own, expected):
    metadata, platform = asking("shop", *own), Platform(**FLAGS)
    if scheduled:
        cron = under(Cron(metadata, platform=platform), annotations=notes(*policy)).ticked(60)
        metadata = {
            "annotations": cron.get(name(60), "SparkApplication")["metadata"]["annotations"]
        }
    job = under(Job(metadata, flags={"platform": platform}), annotations=notes(*policy))
    assert source(job.submitted().get("job-driver")) == expected


def test_one_policys_secret_does_not_go_to_another_policys_index():
    job = Job(asking())
    job.rules = rules(spark_policy("a", notes(*OF_POLICY)), spark_policy("b", notes(OWN)))
    assert source(job.submitted().get("job-driver")) == (OWN,)


def test_only_the_installer_gets_the_secret_and_only_for_requirements():
    both = asking()["annotations"] | {"stoker.dev/secret-conf": "a=b:c"}
    made = plan({"annotations": both}, FLAGS, deps={"packages": ["a:b:1"]})
    whole = json.encode([made.driver, *(each.body for each in made.dependents)])
    assert whole.count(b"of-flag") == json.encode(installer(made.driver)).count(b"of-flag") == 2
    assert source(plan(None, FLAGS, deps={"pyFiles": [CODE]}).driver) == ("",)


@pytest.mark.parametrize("url", ["http://[::1]:80", "file:///opt/a@b", " https://a/b@c \n"])
def test_an_index_is_a_url(url):
    assert source(plan(asking(index=url)).driver) == (url.strip(),)


@cases(
    ("url", "why"),
    {
        "credentials": (
            "https://u:hunter2@a/simple",
            "must not hold credentials; put them in the index's Secret",
        ),
        "a password with a slash": ("https://u:hunter/2@a/simple", NO_URL),
        "a broken address": ("https://[a/simple", NO_URL),
        "no scheme": ("a.example.com/simple", NO_URL),
        "two": ("https://a/ https://b/", NO_URL),
    },
)
def test_a_bad_index_is_refused_and_not_quoted(url, why):
    assert problems(asking(index=url)) == [INDEX + why]
    policies = rules(spark_policy(annotations=notes(url))).policies
    assert str(fault_of(in_force(policies, Platform()))).endswith(
        f"spec.defaults.annotations[stoker.dev/python-index]: {why}"
    )


def test_a_secret_needs_a_name_and_an_index():
    [problem] = problems(asking(index=OWN, secret="Big"))
    assert problem.startswith(SECRET + "must be a name")
    assert plan(asking(secret="a")).warnings == (SECRET + "has no effect, as no index is named",)
    assert plan(asking(secret="a"), FLAGS).warnings == ()
