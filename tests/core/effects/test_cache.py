"""The rules about stale reads."""

from stoker.core.effects import cache
from stoker.core.effects.cache import Entry
from tests.support.builders import app, deleted, driver, merged, pod
from tests.support.tables import cases


def at_version(version, uid="a"):
    return app({"resourceVersion": str(version), "uid": uid})


V9, V10, V11 = map(at_version, (9, 10, 11))
AHEAD = Entry(V10, ahead=True)


@cases(
    ("entry", "item", "expected"),
    {
        "a new object": (None, V9, Entry(V9)),
        "a change": (Entry(V9), V10, Entry(V10)),
        "the watch is believed even when it goes back": (Entry(V10), V9, Entry(V9)),
        "an event older than our write": (AHEAD, V9, AHEAD),
        "the echo of our write": (AHEAD, V10, Entry(V10)),
        "an event newer than our write": (AHEAD, V11, Entry(V11)),
        "no event ends a doubt": (Entry(V9, doubted=True), V10, Entry(V10, doubted=True)),
    },
)
def test_a_watch_event(entry, item, expected):
    assert cache.after_event(entry, item) == expected


@cases(
    ("entry", "item", "version", "expected"),
    {
        "a new object": (None, V9, "9", Entry(V9)),
        "one that is gone": (Entry(V9), None, "11", None),
        "a list as new as our write": (AHEAD, V10, "10", Entry(V10)),
        "a list older than our write": (AHEAD, V9, "9", Entry(V10, True, True)),
        "an older list that lacks it": (AHEAD, None, "9", Entry(V10, True, True)),
        "no list ends a doubt": (Entry(V9, doubted=True), V10, "10", Entry(V10, doubted=True)),
    },
)
def test_a_list(entry, item, version, expected):
    assert cache.after_list(entry, item, version) == expected


@cases(
    ("held", "before", "item", "expected"),
    {
        "it is news": (V9, V9, V10, AHEAD),
        "the watch was quicker": (V10, V9, V10, Entry(V10)),
        "the watch is further on": (V11, V9, V10, Entry(V11)),
        "the watch brought something in between": (V10, V9, V11, Entry(V11, ahead=True)),
        "nothing has changed": (V10, V10, V10, Entry(V10)),
        "the cluster was restored": (V11, V11, V10, AHEAD),
    },
)
def test_a_response_ends_the_doubt(held, before, item, expected):
    assert cache.after_response(cache.in_doubt(Entry(held)), before, item) == expected


def test_a_known_version_keeps_its_object_unless_it_is_another_objects():
    assert cache.after_event(Entry(V9), at_version(9)).item is V9
    assert cache.after_event(Entry(V9), at_version(9, "b")).item.meta.uid == "b"


def test_a_pod_remembers_how_it_stood_before_its_deletion():
    before = pod(driver())
    going = pod(merged(deleted(driver("Failed"), 0), {"metadata": {"resourceVersion": "2"}}))
    assert cache.after_event(Entry(before), going).item.before_deletion == before
    assert cache.last_state(Entry(before), going).before_deletion == before
    assert cache.last_state(Entry(going), going) is going


def test_a_deletion_counts_only_for_the_same_object_and_keeps_the_labels_that_say_whose_it_was():
    known = pod(driver())
    assert cache.last_state(Entry(V9), at_version(10, "b")) is None
    assert cache.last_state(Entry(V9), V10) is V10
    unlabelled = pod(merged(driver("Failed"), {"metadata": {"labels": None}}))
    assert cache.last_state(Entry(known), unlabelled) is known
