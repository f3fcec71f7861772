"""Pods that carry Stoker's finalizer, made by hand."""

from stoker.core.kube import labels
from stoker.core.kube.kinds import POD
from tests.support.builders import merged
from tests.support.manifests import pod
from tests.support.namespace import name_of


def held_pod(name, *other_finalizers, **fields):
    """It has none of Stoker's labels unless they are given, so no operator sees it."""
    finalizers = [labels.RUN_TRACKING, *other_finalizers]
    return merged(pod(name, **fields), {"metadata": {"finalizers": finalizers}})


def held_names(ns):
    return sorted(
        name_of(each)
        for each in ns.list(POD)
        if labels.RUN_TRACKING in each["metadata"].get("finalizers", ())
    )
