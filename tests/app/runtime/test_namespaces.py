"""Which namespaces are served and what is watched for them, in virtual time."""

from types import SimpleNamespace

import anyio
import pytest

from stoker.app.controllers import controllers
from stoker.app.runtime.cache import Cache
from stoker.app.runtime.namespaces import Scope
from stoker.core.kube.kinds import NAMESPACE
from stoker.core.kube.objects import Meta, Resource
from tests.support.virtual_time import VirtualClock, in_virtual_time, running


class Watch:
    """Its list takes `seconds`."""

    seconds = 1

    def __init__(self, store):
        self.store, self.lists = store, 0
        self._listed, self._again = anyio.Event(), anyio.Event()

    async def run(self):
        while True:
            await anyio.sleep(self.seconds)
            self.lists += 1
            self._listed.set()
            await self._again.wait()
            self._again = anyio.Event()

    async def synced(self):
        await self._listed.wait()

    def relist(self):
        self._listed = anyio.Event()
        self._again.set()


def scope_of(*listed, selector=""):
    settings = SimpleNamespace(scheduled_spark_application_timestamp_precision=None)
    watches = {}

    def watch(kind, namespace, selector, store):
        return watches.setdefault((kind.plural, namespace, selector), Watch(store))

    cache = Cache(controllers(settings)[:1], VirtualClock(), cap=10)
    return Scope(watch, cache, listed, selector), watches


@pytest.mark.parametrize(
    ("listed", "selector", "watched", "served"),
    [
        ((), "", {""}, "abc"),
        ("ab", "", {"a", "b"}, "ab"),
        ((), "team", {""}, ""),
        ("a", "team", {""}, "a"),
    ],
)
@in_virtual_time
async def test_what_is_watched_and_what_is_served(listed, selector, watched, served):
    scope, watches = scope_of(*listed, selector=selector)
    assert {namespace for _, namespace, _ in watches} == watched
    assert (("namespaces", "", selector) in watches) == bool(selector)
    async with running(scope.run):
        await scope.synced()
        assert "".join(filter(scope.serves, "abc")) == served


@in_virtual_time
async def test_a_namespace_is_served_while_it_matches_the_selector():
    scope, watches = scope_of(selector="team")
    joined = []
    scope.on_joined = joined.append
    selected = watches["namespaces", "", "team"].store
    async with running(scope.run):
        await scope.synced()
        for version in "12":
            selected.put(Resource(NAMESPACE, Meta(name="a", resource_version=version)))
        assert (joined, scope.serves("a")) == (["a"], True)
        selected.remove(Resource(NAMESPACE, Meta(name="a")))
        assert not scope.serves("a")


@in_virtual_time
async def test_it_is_synced_when_the_slowest_list_is_in():
    scope, watches = scope_of("a", "b")
    watches["services", "b", "sparkoperator.k8s.io/app-name"].seconds = 7
    async with running(scope.run):
        await scope.synced()
        assert anyio.current_time() == 7


@in_virtual_time
async def test_a_new_leader_lists_the_subjects_again_and_nothing_else():
    scope, watches = scope_of("a")
    async with running(scope.run):
        await scope.synced()
        await scope.refresh_subjects()
        assert anyio.current_time() == 2
    assert [plural for (plural, _, _), w in watches.items() if w.lists > 1] == ["sparkapplications"]
