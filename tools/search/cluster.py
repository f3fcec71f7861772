"""The model cluster: what changes in it, what the operator's caches learn, and each API call."""

from msgspec import json

from stoker.core.effects.steps import Create, Delete, Read, ReadAll, WriteStatus
from stoker.core.kube import labels
from stoker.core.kube.kinds import POD
from stoker.core.submission.run_ids import run_of
from tools.search.world import (
    FOREIGN,
    JUST_NOW,
    LONG_AGO,
    UID,
    Pod,
    Seen,
    Thing,
    app_json,
    decoded_app,
    pod_json,
    thing_json,
)

_EXISTS = json.encode({"reason": "AlreadyExists"})


class Violation(Exception):
    """A safety property does not hold."""


def own_pods(world):
    return sorted(world.pods - {FOREIGN})


def change_pod(world, old, new, told=True):
    """`old` becomes `new`; None is no pod. Unless it lags, the cache follows."""
    world = world._replace(pods=world.pods - {old} | ({new} if new else set()))
    if new is None:
        world = world._replace(things=frozenset(t for t in world.things if t.owner != old.uid))
    if world.lagging == "pods" or not told:
        return world
    # The echo of the operator's own create brings no pass, so it cannot hide a missing wake-up.
    echo = old is None and not new.executor_id
    seen = _followed(world.seen_pods, new or old, gone=new is None)
    return world._replace(seen_pods=seen, dirty=world.dirty or not echo)


def _followed(cached, pod, gone):
    result, before = set(), None
    for seen in cached:
        if seen.pod.uid == pod.uid:
            before = seen.before_deletion if seen.pod.deleted else seen.pod
        else:
            result.add(seen._replace(gone=True) if seen.pod.name == pod.name else seen)
    return frozenset(result | {Seen(pod, before if pod.deleted else None, gone)})


def change_thing(world, old, new, told=True):
    world = world._replace(things=world.things - {old} | ({new} if new else set()))
    thing = new or old
    if thing.owner != UID or not told:
        return world
    seen = {each for each in world.seen_things if each.name != thing.name} | ({new} - {None})
    return world._replace(seen_things=frozenset(seen), dirty=world.dirty or old is not None)


def change_app(world, **fields):
    app = world.app._replace(generation=world.app.generation + 1, **fields)
    world = world._replace(app=app)
    return world if world.lagging == "app" else world._replace(seen_app=app, dirty=True)


def relist(world):
    """The caches jump to the present, missing whatever came and went in between."""
    uids = {pod.uid for pod in world.pods}
    seen = frozenset(s._replace(gone=s.pod.uid not in uids) for s in world.seen_pods)
    for pod in world.pods:
        seen = _followed(seen, pod, gone=False)
    things = frozenset(thing for thing in world.things if thing.owner == UID)
    return world._replace(
        seen_app=world.app, seen_pods=seen, seen_things=things, lagging="", dirty=True
    )


def tick(world):
    """Everything that happened just now is long ago, and the timer rings."""

    def app(old):
        return old._replace(status=old.status.replace(JUST_NOW.encode(), LONG_AGO.encode()))

    def pod(old):
        return old and old._replace(
            started=old.started and LONG_AGO,
            ended=old.ended and LONG_AGO,
            deleted=old.deleted and LONG_AGO,
        )

    return world._replace(
        app=app(world.app),
        seen_app=app(world.seen_app),
        pods=frozenset(map(pod, world.pods)),
        seen_pods=frozenset(
            Seen(pod(each.pod), pod(each.before_deletion), each.gone) for each in world.seen_pods
        ),
        dirty=world.dirty or world.timer,
        timer=False,
    )


def call(scenario, world, subject, step):
    """The world after one API call, and the response's code and body."""
    match step:
        case WriteStatus(status):
            if subject != world.app:
                return world, 409, b""
            app = world.app._replace(status=json.encode(status))
            _check_write(scenario, world, app)
            return world._replace(app=app, seen_app=app), 200, app_json(scenario, app)
        case Create(kind, name, body):
            if _named(world, kind, name):
                return world, 409, _EXISTS
            create = _create_driver if kind == POD else _create_thing
            return create(scenario, world, step, body["metadata"])
        case Delete(kind, name, uid):
            found = _named(world, kind, name)
            if found is None or found.uid != uid:
                return world, 404, b""
            return _delete(world, found), 200, b""
        case Read(kind, name):
            found = _named(world, kind, name)
            return (world, 200, _json(found)) if found else (world, 404, b"")
        case ReadAll(kind):
            labelled = (t for t in world.things if t.kind == kind and t.owner == UID)
            items = sorted(map(_json, world.pods if kind == POD else labelled))
            return world, 200, b'{"items":[' + b",".join(items) + b"]}"
    raise NotImplementedError(step)


def _json(found):
    return pod_json(found) if isinstance(found, Pod) else thing_json(found)


def _named(world, kind, name):
    there = world.pods if kind == POD else (thing for thing in world.things if thing.kind == kind)
    return next((each for each in there if each.name == name), None)


def _create_driver(scenario, world, step, metadata):
    submission = metadata["labels"][labels.SUBMISSION_ID]
    if any(not pod.executor_id and pod.is_live() for pod in own_pods(world)):
        raise Violation("two drivers are live")
    if any(pod.executor_id for pod in own_pods(world)):
        raise Violation("a run starts beside an earlier run's executor")
    if submission in _recorded_submissions(scenario, world):
        raise Violation("a run that the status records is submitted again")
    count = world.truth.drivers + 1
    # Only a driver that the cluster takes away before its record may go uncounted.
    if submission != run_of(UID, count, "").submission_id and not scenario.budget.disruptions:
        raise Violation("two drivers share a submission ID")
    pod = Pod(step.name, f"driver-uid-{count}", submission, metadata["labels"][labels.FINGERPRINT])
    world = world._replace(truth=world.truth._replace(drivers=count))
    return change_pod(world, None, pod), 201, pod_json(pod)


def _recorded_submissions(scenario, world):
    recorded = decoded_app(scenario, world.app).status.ledger.run
    return [run_of(UID, number + 1, "").submission_id for number in range(recorded)]


def _create_thing(scenario, world, step, metadata):
    owner = metadata["ownerReferences"][0]["uid"]
    submission = metadata.get("labels", {}).get(labels.SUBMISSION_ID, "")
    thing = Thing(step.kind, step.name, f"{step.name}-{world.truth.drivers}", owner, submission)
    # The garbage collector takes at once what a driver that is gone would own.
    orphan = owner != UID and all(pod.uid != owner for pod in world.pods)
    return world if orphan else change_thing(world, None, thing), 201, thing_json(thing)


def _delete(world, found):
    if found == FOREIGN:
        raise Violation("a foreign pod is deleted")
    if isinstance(found, Thing):
        return change_thing(
            world, found, found._replace(deleted=True) if found.owner == UID else None
        )
    return world if found.deleted else change_pod(world, found, found._replace(deleted=JUST_NOW))


def _check_write(scenario, world, app):
    old, new = (decoded_app(scenario, each).status for each in (world.app, app))
    state, truth = new.application_state.state, world.truth
    if 0 < scenario.policy.executor_cap < len(new.executor_state):
        raise Violation("the executor map exceeds its cap")
    if new.ledger.run > truth.allowance:
        raise Violation(f"run {new.ledger.run} exceeds the retry budgets")
    if new.ledger.run < old.ledger.run:
        raise Violation("the run number falls")
    if state == old.application_state.state:
        return
    if state == "SUSPENDED" and own_pods(world):
        raise Violation("SUSPENDED is written while a pod exists")
    if state == "COMPLETED" and not truth.succeeded:
        raise Violation("COMPLETED is written though no driver succeeded")
    timed_out = new.runs and new.runs[-1].outcome == "NotReady"
    if state == "FAILED" and not timed_out and truth.failures <= scenario.retries:
        raise Violation("FAILED is written with retries left")
