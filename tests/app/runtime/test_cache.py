"""What the cache keeps of deleted pods while no pass succeeds."""

from types import SimpleNamespace

from stoker.adapters.clock import SystemClock
from stoker.app.controllers import controllers
from stoker.app.runtime.cache import Cache, Key
from stoker.core.kube.kinds import APPLICATION, POD
from tests.support.builders import driver, executor, pod


def test_deleted_executors_do_not_pile_up_and_the_driver_and_the_newest_stay():
    settings = SimpleNamespace(scheduled_spark_application_timestamp_precision=None)
    cache = Cache(controllers(settings), SystemClock(), cap=3)
    store = next(store for feed, store in cache.stores.items() if feed.kind == POD)
    for each in map(pod, [driver("Failed"), *(executor(n, "Failed") for n in range(1, 2501))]):
        store.put(each)
        store.remove(each)
    kept = cache.observed(Key(APPLICATION, each.meta.namespace, "job")).pods
    assert len(kept) < 1000
    assert {"job-driver", "exec-2498", "exec-2499", "exec-2500"} <= {p.meta.name for p in kept}
