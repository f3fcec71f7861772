"""The runs of a recurring job under `stoker.dev/right-size`, from the samples to the next pod."""

import pytest
from msgspec import json
from msgspec.structs import replace

from stoker.core.api.annotations import NEXT_SIZE
from stoker.core.api.application import next_size_of
from stoker.core.api.record import empty_record
from stoker.core.api.run_size import RunSize
from stoker.core.application.kueue import QUEUE
from stoker.core.application.policy import Policy
from stoker.core.effects.observed import Observed
from stoker.core.namespace.jobs import job_of
from stoker.core.namespace.record_entries import entries_of
from stoker.core.namespace.record_keeping import with_entries
from tests.core.application.sampling.drivers import sample, spark_executor, spark_job, stage
from tests.core.application.sizing.measurements import (
    ASKED,
    HALF,
    NEEDED,
    SPEC,
    history,
    measured,
    size,
)
from tests.support.builders import at, disrupted, merged, when
from tests.support.conversation import Job
from tests.support.queues import limit_range, rules, units
from tests.support.tables import cases

ON = {"stoker.dev/right-size": "true"}
RETRY = {"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 1}
HEAP, BUG = {"code": 52}, {"code": 1}
READ, PATCH, CREATE = "readrecord SparkRecord default", "patch self", "create Pod job-driver"
OWN = ". This run has the sizes of its spec"
HALVED = (
    ". This run has these sizes:\ndriver:\n  memory: 2048m\n  memoryOverhead: 512m"
    "\nexecutor:\n  memory: 4096m\n  memoryOverhead: 1024m"
)
METRICS = "spark.executor.processTreeMetrics.enabled=true"


def new_job(earlier=None, notes=ON, metadata=None, flags=None, **spec):
    """By default, the job has had three measured successes."""
    metadata = {"annotations": notes} | (metadata or {})
    job = Job(metadata, flags=flags, **merged(SPEC | {"restartPolicy": RETRY}, spec))
    job.spark_record = replace(empty_record(at(0)), history={"job": earlier or history()})
    return job


def properties(job):
    maps = (each["data"] for each in job.objects.values() if each["kind"] == "ConfigMap")
    return next(each["spark.properties"] for each in maps if "spark.properties" in each).split("\n")


def size_of(job):
    """As Spark and Kubernetes are told it."""
    conf = dict(line.partition("=")[::2] for line in properties(job))
    texts = [conf[f"spark.{role}.{key}"] for role in SPEC for key in ("memory", "memoryOverhead")]
    mib = [int(text[:-1]) * {"m": 1, "g": 1024}[text[-1]] for text in texts]
    requests = job.get("job-driver")["spec"]["containers"][0]["resources"]["requests"]
    assert requests["memory"] == f"{mib[0] + mib[1]}Mi"
    return size(*mib, int(conf["spark.executor.instances"]))


def retried(job, now, **how):
    job.drive("Failed", finished=now, **how).talk(now)
    return job.remove().running(now + 5)


def failures(job):
    return job.subject.status.ledger.retries_used.failures


def noted(job):
    return json.decode(job.document["metadata"]["annotations"][NEXT_SIZE])


def with_note(job, note):
    return job.edit({"annotations": {NEXT_SIZE: json.encode(note).decode()}})


class Nightly:
    """An application for each tick. Only the record carries anything from one to the next."""

    def __init__(self, process_metrics=True, **spec):
        self.spec, self.process_metrics = spec, process_metrics
        self.record, self.now = empty_record(at(0)), 0

    def start(self):
        self.now += 1000
        metadata = {"uid": f"uid-{self.now}", "creationTimestamp": when(self.now)}
        self.job = new_job(metadata=metadata, **self.spec)
        self.job.spark_record = self.record
        return size_of(self.job.running(self.now))

    def _pod(self, id, slots, heap):
        memory = {"ProcessTreeJVMRSSMemory": heap * 3 // 2 * self.process_metrics}
        return spark_executor(id, slots, self.now - 100, heap=heap, memory=memory)

    def succeed(self, **of_stage):
        job, start, self.now = self.job, self.now, self.now + 100
        pods = [self._pod("driver", 0, 800), *(self._pod(id, 2, 1600) for id in "1234")]
        done = stage(99, 99, start, self.now, **{"executorRunTime": 800_000} | of_stage)
        uid, ended = job.subject.status.ledger.driver_uid, spark_job(99, 99, self.now)
        job.sampled = sample(None, self.now, ended, stages=[done], executors=pods, uid=uid)
        job.talk(self.now)
        job.drive("Succeeded", finished=self.now).talk(self.now)
        entries = entries_of([job.subject], Observed, self.record.counted, at(self.now))
        self.record = with_entries(self.record, entries, at(self.now))

    def sizes(self, count, **of_stage):
        return [(self.start(), self.succeed(**of_stage))[0] for _ in range(count)]


def test_a_job_shrinks_after_three_successes_by_one_step_for_each_and_its_spec_stays():
    nightly = Nightly()
    assert nightly.sizes(6) == [ASKED, ASKED, ASKED, HALF, NEEDED, NEEDED]
    assert nightly.job.document["spec"] == new_job().document["spec"]


def test_without_process_metrics_the_overhead_keeps_its_mib():
    assert Nightly(process_metrics=False).sizes(4)[-1] == size(2048, 1024, 4096, 2048, 4)


@pytest.mark.parametrize("shortage", [{"diskBytesSpilled": 1}, {"jvmGcTime": 200_000}])
def test_a_job_never_shrinks_after_spill_or_heavy_garbage_collection(shortage):
    nightly = Nightly()
    assert nightly.sizes(1, **shortage) + nightly.sizes(3) == [ASKED] * 4
    why = "an earlier run had no memory to spare: it ran out, spilled or spent long in GC"
    assert nightly.job.condition("RightSized") == ("False", "AtFloor", why + OWN)


def test_a_run_out_of_memory_is_repeated_at_the_last_good_size_which_becomes_the_floor():
    nightly = Nightly()
    nightly.sizes(4)
    assert nightly.start() == NEEDED
    job = retried(nightly.job, nightly.now + 5, **HEAP)
    assert (size_of(job), failures(job)) == (HALF, 0)
    why = "run 1 was too small, and is repeated"
    assert job.condition("RightSized") == ("True", "FellBack", why + HALVED)
    nightly.succeed()
    assert (nightly.sizes(2), nightly.record.history["job"].floor) == ([HALF, HALF], HALF)


def test_the_size_is_noted_before_the_driver_is_made_and_people_are_told():
    job = new_job()
    said = job.talk(0)
    message = "3 measured runs needed less than the spec asks for" + HALVED
    assert [each for each in said if each in (READ, PATCH, CREATE)] == [READ, PATCH, CREATE]
    assert f"Normal RightSized: {message}" in said
    assert job.condition("RightSized") == ("True", "Shrunk", message)


def test_the_size_wins_over_the_same_settings_in_spark_conf():
    conf = {"spark.executor.memory": "8g", "spark.executor.instances": "4"}
    job = new_job(history(highest=measured(most_tasks=4)), sparkConf=conf).submitted()
    assert size_of(job) == replace(HALF, executors=2)


FEW = "shrinking needs 3 measured successes, and the job has {}"
NO_RETRY = "a run shrinks only while spec.restartPolicy leaves it a retry, and none is left"


@cases(
    ("given", "reason", "why"),
    {
        "two successes": ({"earlier": history(successes=2)}, "Measuring", FEW.format(2)),
        "another job's": (
            {"metadata": {"labels": {"stoker.dev/job": "b"}}},
            "Measuring",
            FEW.format(0),
        ),
        "of another size": ({"earlier": history(asked=HALF)}, "Measuring", FEW.format(0)),
        "no figures": ({"earlier": history(highest=None)}, "Measuring", FEW.format(3)),
        "it is sized right": (
            {"earlier": history(highest=measured(least=ASKED))},
            "Fits",
            "the job needs most of what it asks for",
        ),
        "no retry": ({"restartPolicy": {"type": "Never"}}, "NoRetry", NO_RETRY),
        "Kueue": (
            {"metadata": {"labels": {QUEUE: "q"}}},
            "UnderKueue",
            "Kueue sizes the quota from the spec",
        ),
    },
)
def test_a_run_at_its_own_size_says_why_and_is_measured(given, reason, why):
    job = new_job(**given).submitted()
    assert (size_of(job), job.condition("RightSized")) == (ASKED, ("False", reason, why + OWN))
    assert METRICS in properties(job)
    assert job.subject.status.ledger.resized.fallback == ASKED


@pytest.mark.parametrize("off", [{"notes": None}, {"flags": {"collector": False}}])
def test_without_the_annotation_or_the_collector_nothing_is_read_or_changed(off):
    job = new_job(**off)
    assert not {READ, PATCH} & {*job.talk(0)}
    assert (size_of(job), job.condition("RightSized")) == (ASKED, None)
    assert METRICS not in properties(job)


def test_an_invalid_spec_fails_as_it_would_have():
    job = new_job(driver={"memory": "much"})
    assert (READ in job.talk(0), job.outcomes()) == (False, ["Invalid"])


def test_a_record_that_cannot_be_read_leaves_the_run_at_its_own_size():
    missing, refused, never = new_job(), new_job(), new_job(restartPolicy={"type": "Never"})
    missing.spark_record = None
    refused.refusals = never.refusals = {READ: (403, "no")}
    why = "the namespace's SparkRecord could not be read: no"
    assert refused.submitted().condition("RightSized") == ("False", "NoRecord", why + OWN)
    reasons = [job.submitted().condition("RightSized")[1] for job in (missing, never)]
    assert (reasons, size_of(refused)) == (["Measuring", "NoRetry"], ASKED)


def test_if_the_annotation_is_refused_the_run_goes_ahead_at_its_own_size():
    job = new_job()
    job.refusals = {PATCH: (403, "no")}
    assert size_of(job.submitted()) == ASKED


def test_repeats_are_free_only_until_the_run_has_its_own_size():
    job = new_job(history(highest=measured(HALF))).running()
    seen = [(size_of(retried(job, now, **HEAP)), failures(job)) for now in (10, 20, 30)]
    assert seen == [(HALF, 0), (ASKED, 0), (ASKED, 1)]
    job.failed(40, **HEAP).remove().talk(50)
    assert job.state == "FAILED"


@pytest.mark.parametrize(("how", "charged"), [(BUG, 1), (disrupted(), 0)])
def test_another_failure_counts_as_usual_and_the_next_run_falls_back(how, charged):
    job = new_job(history(highest=measured(HALF)), restartPolicy={"onFailureRetries": 2})
    job.flags = Policy(disruption_retries=1)
    retried(job.running(), 10, **how)
    assert (size_of(job), failures(job)) == (HALF, charged)
    assert job.condition("RightSized") == ("True", "FellBack", "run 1 failed" + HALVED)


def test_the_last_try_has_the_size_of_the_spec():
    job = retried(new_job(history(highest=measured(HALF))).running(), 10, **BUG)
    assert (size_of(job), job.condition("RightSized")[1]) == (ASKED, "NoRetry")


def test_a_success_is_no_reason_to_fall_back():
    job = new_job(restartPolicy={"type": "Always"}).running()
    job.drive("Succeeded", finished=10).talk(10)
    assert size_of(job.remove().running(20)) == HALF


def test_a_failure_from_before_right_sizing_is_no_reason_either():
    job = new_job(notes=None, restartPolicy={"onFailureRetries": 2}).running()
    assert size_of(retried(job.edit({"annotations": ON}), 10, **BUG)) == HALF


def test_memory_grows_only_once_the_run_has_its_own_size_and_then_never_shrinks():
    notes = ON | {"stoker.dev/memory-growth": "1.5"}
    job = new_job(notes=notes, restartPolicy={"onFailureRetries": 3}).running()
    assert size_of(retried(job, 10, **HEAP)) == ASKED
    assert size_of(retried(job, 20, **HEAP)) == replace(ASKED, driver_heap=6144)
    why = "the job's memory has had to grow"
    assert job.condition("RightSized") == ("False", "MemoryGrown", why + OWN)


def restarted(job, now, **spec):
    job.edit(**spec).talk(now)
    job.remove().talk(now + 1)
    return job


def test_an_edit_of_the_size_starts_again_from_the_spec():
    job = restarted(new_job().running(), 10, driver={"memory": "5g"})
    assert size_of(job) == replace(ASKED, driver_heap=5120)
    assert job.condition("RightSized")[1] == "Measuring"


def test_a_failure_of_an_earlier_spec_does_not_count_against_the_new_one():
    job = new_job(restartPolicy={"onFailureRetries": 2}).running().failed(10, **BUG)
    job.edit(arguments=["fixed"]).remove().talk(20)
    assert (size_of(job), job.condition("RightSized")[1]) == (HALF, "Shrunk")


def test_a_run_that_is_suspended_resumes_at_the_size_that_it_fell_back_to():
    job = retried(new_job(history(highest=measured(HALF))).running(), 10, **HEAP)
    restarted(job, 20, suspend=True).edit(suspend=False).talk(30)
    assert (job.outcomes(), size_of(job)) == (["Failed", "Suspended"], HALF)


def test_a_live_run_keeps_its_size_whatever_becomes_of_the_annotations():
    job = new_job().running().edit({"annotations": dict.fromkeys([*ON, NEXT_SIZE])})
    assert job.talk(5)[-1] == "rest"
    assert (job.outcomes(), job.subject.status.ledger.resized.given) == ([], HALF)
    assert size_of(retried(job, 10, **HEAP)) == ASKED
    assert (failures(job), job.condition("RightSized")) == (0, None)


NOTE = noted(new_job().submitted())


def note(**sizes):
    return merged(NOTE, {"resized": json.decode(json.encode(sizes))})


def test_a_size_that_was_noted_stands_after_a_restart_of_the_operator():
    job = with_note(new_job(), note(given=NEEDED))
    assert not {READ, PATCH} & {*job.talk(0)}
    assert size_of(job) == NEEDED


@cases(
    "forged",
    {
        "not a size": "small",
        "another application's": note(given=NEEDED) | {"uid": "other"},
        "another run's": note(given=NEEDED) | {"run": 2},
        "another spec's": note(given=NEEDED, fingerprint="other"),
        "more than the spec": note(given=replace(HALF, executors=99)),
        "more when it falls back": note(fallback=replace(ASKED, driver_heap=99999)),
        "less than Spark takes": note(given=RunSize(driver_heap=-1)),
        "it claims to have asked for more": note(asked=replace(ASKED, executors=99)),
        "a reason that no condition may have": NOTE | {"reason": "a b"},
        "an endless reason": NOTE | {"reason": "A" * 9999},
    },
)
def test_a_forged_or_stale_annotation_is_replaced(forged):
    job = with_note(new_job(), forged).submitted()
    assert (size_of(job), noted(job)) == (HALF, NOTE)


def test_a_noted_size_does_not_outlast_its_reasons():
    under_kueue = with_note(new_job(metadata={"labels": {QUEUE: "q"}}), NOTE).submitted()
    turned_off = with_note(new_job(notes=None), NOTE).submitted()
    assert (size_of(under_kueue), size_of(turned_off)) == (ASKED, ASKED)
    assert not turned_off.document["metadata"]["annotations"]


def test_a_run_with_no_retry_cannot_be_shrunk_by_the_annotation():
    never = {"restartPolicy": {"type": "Never"}}
    own = noted(new_job(**never).submitted())
    forged = merged(own, {"resized": {"given": NOTE["resized"]["given"]}})
    assert size_of(with_note(new_job(**never), forged).submitted()) == ASKED


def test_no_run_starts_at_a_forged_size_that_cannot_be_replaced():
    job = with_note(new_job(), note(given=replace(HALF, executors=99)))
    job.refusals = {PATCH: (403, "no")}
    assert (job.talk(0)[-1], job.objects) == ("refused: no", {})


def test_a_limit_range_that_came_later_holds_for_the_run_and_its_fallback():
    job = new_job(history(highest=measured(HALF)))
    job.rules = rules({}, limit_range(min={"memory": "3456Mi"}))
    job.rules = replace(job.rules, quotas=())
    assert size_of(job.submitted()) == size(3072, 512, 3072, 1024, 4)
    assert job.subject.status.ledger.resized.fallback == replace(HALF, driver_heap=3072)


def test_the_queue_counts_the_real_sizes_of_a_waiting_and_a_running_job():
    quota = rules({"requests.memory": "100Gi"})
    waiting, running = new_job(), new_job().running()
    waiting.rules = quota
    assert (CREATE in waiting.talk(0), next_size_of(waiting.subject).resized.given) == (False, HALF)
    for job in waiting, running:
        needs = job_of(job.subject, quota, Policy(), at(5)).needs
        found = [units(each)["requests.memory"] / 2**20 for each in (needs.driver, needs.executor)]
        assert found == [2560, 5120]
