from stoker.core.kube import objects, pod_requests
from stoker.core.kube.remembering import LONGEST_KEY, SmallKeyCache


def test_only_a_small_key_is_kept():
    cache = SmallKeyCache(len, 10)
    small, large = ("a" * (LONGEST_KEY - len("''") + more) for more in (0, 1))
    assert (cache[small], cache[large]) == (len(small), len(large))
    assert list(cache) == [small]


def test_a_full_cache_starts_again():
    cache = SmallKeyCache(str.upper, 2)
    assert [cache[key] for key in "abac"] == list("ABAC")
    assert cache == {"c": "C"}


def test_many_owners_or_requests_of_a_pod_are_not_kept():
    objects._remembered.cache_clear()
    pod_requests._remembered.cache_clear()
    owners = (objects.Owner(uid="a"),) * 100
    assert objects.shared(owners) == owners
    assert pod_requests.requests_of(((("cpu", "1"),),) * 100, ()).cores == 100
    assert objects._remembered == pod_requests._remembered == {}
