"""A pass, as another controller drives it."""

import itertools

import pytest
from msgspec import json

from stoker import core
from stoker.core.effects.passes import ENDLESS, MOST_DECISIONS
from stoker.core.effects.steps import ReadLog
from stoker.core.kube.kinds import POD, VOLCANO_GROUP
from tests.support.builders import app, application, at, driver
from tests.support.conversation import Job, line

EMPTY = 200, b'{"items": []}'
READ, OTHER = core.Read(POD, "a"), core.Read(POD, "b")
HELLO, BYE = (core.RecordEvent("Normal", reason, "") for reason in ("Hello", "Bye"))


def always(*steps):
    return lambda subject, observed, now: core.Decision(steps, core.AtRest())


def begun(decide):
    return core.Pass.begin(decide, app(), at(0), core.Observed())


def driven(this, *responses):
    """The ended pass and its steps. The last response answers all that are left."""
    lines, replies = [], itertools.chain(responses, itertools.repeat(responses[-1]))
    while this.next_request():
        lines.append(line(this.step))
        this = this.receive(*next(replies))
    return this, lines


def test_with_nothing_observed_it_lists_what_the_application_has():
    this = core.Pass.begin(core.suspend_and_stop, app(suspend=True), at(0))
    assert this.next_request().path == "/api/v1/namespaces/team/pods"
    assert this.wake == core.Wait(1, "waiting for the API server to answer")
    this, lines = driven(this, EMPTY)
    assert lines == ["list pods", "list services", "list ingresses"]
    assert (this.failure, this.wake, this.step) == (None, core.AtRest(), None)
    assert this.receive(500, b"") == this


@pytest.mark.parametrize("answered", range(3))
@pytest.mark.parametrize(
    ("code", "failure", "wake"),
    [
        (503, core.Interruption(503, "no"), core.Wait(1, "a call failed: no")),
        (0, core.Interruption(0, "no"), core.Wait(1, "a call failed: no")),
        (403, core.Refusal(403, "", "no"), core.Wait(10, "a step was refused: no")),
    ],
)
@pytest.mark.parametrize("decide", [core.suspend_and_stop, core.decider()])
def test_a_list_that_fails_never_passes_for_an_empty_one(decide, answered, code, failure, wake):
    this = core.Pass.begin(decide, Job().running().edit(suspend=True).subject, at(9))
    this, lines = driven(this, *[EMPTY] * answered, (code, b'{"message": "no"}'))
    assert (len(lines), this.failure, this.wake) == (answered + 1, failure, wake)


def test_what_an_earlier_pass_read_is_read_again():
    first, _ = driven(begun(always(READ, OTHER)), (404, b""), (503, b""))
    assert driven(core.Pass.begin(always(READ, OTHER), app(), at(1), first.observed), (404, b""))[
        1
    ] == [
        "read Pod a",
        "read Pod b",
    ]


def test_an_event_is_given_once_and_only_when_the_steps_before_it_are_done():
    this = begun(always(HELLO, READ, BYE))
    assert this.events == (HELLO,)
    assert this.receive(404, b"").events == (HELLO, BYE)
    assert this.receive(403, b"").events == this.receive(503, b"").events == (HELLO,)


def test_a_pass_that_is_dropped_before_its_response_is_not_at_rest():
    assert begun(always(READ)).wake == core.Wait(1, "waiting for the API server to answer")


def test_a_response_is_decoded_once_however_many_decisions_follow():
    def decide(subject, observed, now):
        return core.Decision((OTHER,) if observed.performed else (READ,), core.AtRest())

    first = begun(decide).receive(200, json.encode(driver(name="a")))
    assert first.receive(404, b"").observed.pods[0] is first.observed.pods[0]


def test_after_a_refusal_the_next_decision_says_what_goes_on():
    def decide(subject, observed, now):
        return core.Decision((OTHER,) if observed.performed else (READ, HELLO), core.AtRest())

    this, lines = driven(begun(decide), (403, b""), (404, b""))
    assert (lines, this.events, this.failure) == (["read Pod a", "read Pod b"], (), None)


@pytest.mark.parametrize("write", [core.WriteStatus({}), core.PatchSelf({})])
def test_the_response_to_a_write_is_the_new_subject(write):
    written = json.encode(application({"resourceVersion": "8"}))
    assert begun(always(write)).receive(200, written).subject.meta.resource_version == "8"
    unreadable = begun(always(write, READ)).receive(200, b"{}")
    assert (unreadable.step, unreadable.failure) == (
        None,
        core.Refusal(200, "Unreadable", "Object missing required field `metadata`"),
    )


def test_another_kind_brings_its_path_and_its_decoder():
    write = always(core.WriteStatus({}))
    this = core.Pass.begin(write, app(), at(0), core.Observed(), kind=POD, decode=core.decode_pod)
    assert this.next_request().path == "/api/v1/namespaces/team/pods/job/status"
    assert this.receive(200, json.encode(driver())).subject.phase == "Running"


def test_each_decision_has_the_latest_time_that_was_given():
    times = []

    def decide(subject, observed, now):
        times.append(now)
        return core.Decision((core.Read(POD, str(min(len(times), 3))),), core.AtRest())

    begun(decide).receive(404, b"").receive(404, b"", at(5)).receive(404, b"")
    assert times == [at(0), at(0), at(5), at(5)]


def test_a_decision_that_always_finds_new_steps_is_stopped():
    def decide(subject, observed, now):
        return core.Decision((core.Read(POD, str(len(observed.performed))),), core.AtRest())

    this, lines = driven(begun(decide), (404, b""))
    assert (this.failure, len(lines)) == (ENDLESS, MOST_DECISIONS)


def test_the_decider_applies_flags_and_annotations():
    job = Job({"annotations": {"stoker.dev/driver-start-deadline": "7s"}}).submitted()
    observed = core.observe(job.objects.values()).unwrap()
    assert core.decider()(job.subject, observed, at(0)).wake.seconds == 7
    assert (
        core.decider(core.Policy(pods_ready_timeout=3))(job.subject, observed, at(0)).wake.seconds
        == 3
    )


def by_hand(decide, subject, send):
    """The loop for those who do without `Pass`, which hands `absorb` whatever comes."""
    observed, sent = core.Observed(), []
    while True:
        decision = decide(subject, observed, at(9))
        steps = core.next_steps(decision, observed)
        if isinstance(steps, core.Refusal) or not steps:
            return steps, decision.wake, sent
        for step in steps:
            sent.append(line(step))
            observed = core.absorb(observed, [(step, core.reply_to(step, *send))])


@pytest.mark.parametrize(
    ("decide", "suspend", "step"),
    [(core.suspend_and_stop, True, "list pods"), (core.decider(), False, "read Pod job-driver")],
)
def test_absorbing_an_interruption_is_no_success(decide, suspend, step):
    subject = Job().running().edit(suspend=suspend).subject
    steps, wake, sent = by_hand(decide, subject, (503, b""))
    assert (steps, sent) == (core.Refusal(503, "Interrupted", "HTTP 503"), [step])
    assert isinstance(wake, core.Wait)


def test_a_step_that_was_interrupted_holds_up_only_what_follows_it_until_it_is_answered():
    observed = core.absorb(core.Observed(), [(READ, core.Interruption(503, ""))])
    decision = core.Decision((OTHER, READ, HELLO), core.AtRest())
    assert core.next_steps(decision, observed) == (OTHER,)
    assert core.next_steps(decision, core.absorb(observed, [(READ, core.Answer())])) == (
        OTHER,
        HELLO,
    )


def test_editing_a_steps_body_changes_no_later_decision():
    job, other = Job(), Job()
    job.talk(0)
    bodies = [step.body for step in job.steps if isinstance(step, core.Create)]
    before = json.encode(bodies)
    for body in bodies:
        assert type(body) is dict
        body["metadata"].setdefault("labels", {})["edited"] = "yes"
        body.get("spec", body.get("data")).clear()
    other.talk(0)
    assert len(bodies) == 4
    assert json.encode([s.body for s in other.steps if isinstance(s, core.Create)]) == before


@pytest.mark.parametrize(
    "response", [(200, b""), (200, b"{}"), (200, '{"kind": "Status"}'), (404, b"<html>")]
)
def test_only_the_api_servers_own_words_show_that_pods_are_gone(response):
    running = Job().running().subject
    for observed in (None, core.Observed()):
        this, lines = driven(core.Pass.begin(core.decider(), running, at(9), observed), response)
        assert this.failure
        assert set(lines) <= {"list pods", "list services", "list ingresses", "read Pod job-driver"}


@pytest.mark.parametrize(
    ("step", "body"),
    [(READ, b'{"reason": "NotFound"}'), (core.Read(VOLCANO_GROUP, "a"), b"404 page not found")],
)
def test_an_object_or_a_whole_kind_can_be_absent(step, body):
    assert begun(always(step)).receive(404, body).wake == core.AtRest()


@pytest.mark.parametrize(
    "step", [core.Delete(POD, "", "u"), core.Read(POD, ""), core.Patch(POD, "", {})]
)
def test_a_step_with_no_name_is_never_sent(step):
    this = begun(always(step))
    assert (this.next_request(), this.failure.message) == (None, "the name is empty")


@pytest.mark.parametrize("field", ["namespace", "uid"])
def test_an_application_that_no_cluster_stores_gets_no_request(field):
    this = core.Pass.begin(core.decider(), app({field: None}), at(0))
    assert (this.next_request(), this.failure.reason) == (None, "NotStored")


def test_a_time_with_no_zone_is_refused_before_any_request():
    naive = at(0).replace(tzinfo=None)
    with pytest.raises(ValueError, match=r"^`now` needs a time zone, as in datetime.now\(UTC\)$"):
        core.Pass.begin(core.decider(), app(), naive)
    with pytest.raises(ValueError, match="time zone"):
        begun(always(READ)).receive(404, b"", naive)


@pytest.mark.parametrize("write", [core.WriteStatus({}), core.PatchSelf({})])
def test_a_write_with_no_answer_ends_the_pass_since_it_may_have_landed(write):
    asked = []

    def decide(subject, observed, now):
        asked.append(now)
        return core.Decision((write, READ), core.AtRest())

    this = begun(decide).receive(0, b'{"message": "lost"}')
    assert (this.failure, this.step, len(asked)) == (core.Interruption(0, "lost"), None, 1)


def test_a_response_given_as_text_reaches_the_decoder_as_bytes():
    given = []

    def decode(document):
        given.append(document)
        return core.decode_application(application())

    this = core.Pass.begin(always(core.PatchSelf({})), app(), at(0), core.Observed(), decode=decode)
    this.receive(200, '"é"')
    assert given == ['"é"'.encode()]


def test_an_earlier_passes_inquiry_is_made_again():
    ask = always(ReadLog(POD, "a", "main"))
    first, lines = driven(begun(ask), (200, b"words"))
    second = core.Pass.begin(ask, app(), at(1), first.observed)
    assert (len(first.observed.answers), second.observed.answers) == (1, {})
    assert driven(second, (200, b""))[1] == lines


def test_the_api_servers_warnings_about_a_new_object_become_events():
    this = begun(always(HELLO, READ, core.Create(POD, "b", {"metadata": {}})))
    this = this.receive(404, b"", warnings=["deprecated"])
    this = this.receive(201, json.encode(driver(name="b")), warnings=["one", "two"])
    assert list(map(line, this.events)) == [
        line(HELLO),
        "Warning ApiServerWarning: Pod b: one",
        "Warning ApiServerWarning: Pod b: two",
    ]


def test_one_warning_given_as_text_is_one_event():
    this = begun(always(core.Create(POD, "b", {"metadata": {}})))
    this = this.receive(201, json.encode(driver(name="b")), warnings="be careful")
    assert list(map(line, this.events)) == ["Warning ApiServerWarning: Pod b: be careful"]


@pytest.mark.parametrize("body", [b'{"metadata":{"name":"job-dr', b"{}", b"<html>"])
def test_a_driver_whose_creation_is_answered_unreadably_is_not_taken_for_refused(body):
    this, lines = driven(begun(core.decider()), (201, body))
    assert lines == ["create Pod job-driver"]
    assert (type(this.failure), this.failure.code) == (core.Interruption, 200)
    assert this.failure.message.startswith("unreadable response: ")
    assert isinstance(this.wake, core.Wait)
