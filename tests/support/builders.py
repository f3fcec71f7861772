"""Kubernetes JSON for pure tests. Times are seconds after T0."""

from datetime import UTC, datetime, timedelta

from stoker.core.api.application import decode_application
from stoker.core.kube import labels
from stoker.core.kube.pod_decoding import decode_pod
from stoker.core.submission.run_ids import run_of

T0 = datetime(2030, 1, 1, tzinfo=UTC)
UID = "app-uid"


def at(seconds):
    return T0 + timedelta(seconds=seconds)


def when(seconds):
    return None if seconds is None else f"{at(seconds):%Y-%m-%dT%H:%M:%SZ}"


def merged(base, changes):
    """A JSON merge patch: maps merge, and None removes a key."""
    if not isinstance(changes, dict):
        return changes
    result = dict(base) if isinstance(base, dict) else {}
    for key, value in changes.items():
        result[key] = merged(result.get(key), value)
    return {key: value for key, value in result.items() if value is not None}


def application(metadata=None, status=None, **spec):
    base = {
        "apiVersion": "sparkoperator.k8s.io/v1beta2",
        "kind": "SparkApplication",
        "metadata": {
            "name": "job",
            "namespace": "team",
            "uid": UID,
            "generation": 1,
            "resourceVersion": "7",
            "creationTimestamp": when(0),
        },
        "spec": {"image": "spark:4", "mainApplicationFile": "local:///job.py"},
    }
    return merged(base, {"metadata": metadata or {}, "spec": spec, "status": status})


def app(metadata=None, status=None, **spec):
    return decode_application(application(metadata, status, **spec)).unwrap()


def submission(run):
    return run_of(UID, run, "").submission_id


def pod_status(container, phase, code=None, reason=None, started=None, finished=None, **more):
    """A pod's status in which its Spark container agrees with its phase."""
    code = {"Succeeded": 0, "Failed": 1}.get(phase) if code is None else code
    if code is not None:
        reason = reason or ("Error" if code else "Completed")
        ending = {"exitCode": code, "reason": reason, "finishedAt": when(finished)}
        state = {"terminated": ending | {"startedAt": when(started)}}
    elif phase == "Pending":
        state = {"waiting": {"reason": reason or "ContainerCreating"}}
    else:
        state = {"running": {"startedAt": when(started)}}
    return {"phase": phase, "containerStatuses": [{"name": container, "state": state}]} | more


def deleted(document, seconds, grace=30, finalizers=None):
    """The object once its deletion was asked for at that time."""
    marks = {"deletionTimestamp": when(seconds + grace), "deletionGracePeriodSeconds": grace}
    return merged(
        document, {"metadata": marks | ({"finalizers": finalizers} if finalizers else {})}
    )


def _pod(name, role, run, owner, status, marks):
    identity = {labels.APP_NAME: "job", labels.ROLE: role, labels.SUBMISSION_ID: submission(run)}
    metadata = {
        "name": name,
        "uid": f"{name}-uid",
        "creationTimestamp": when(0),
        "labels": identity | {labels.LAUNCHED: "true"} | marks,
        "ownerReferences": [{"kind": "SparkApplication", "name": "job", "uid": owner}],
    }
    return {"kind": "Pod", "metadata": metadata, "status": status}


def driver(phase="Running", name="job-driver", run=1, owner=UID, **status):
    state = pod_status(labels.DRIVER_CONTAINER, phase, **status)
    return _pod(name, labels.DRIVER, run, owner, state, {})


def executor(number, phase="Running", run=1, owner=UID, **status):
    state = pod_status(labels.EXECUTOR_CONTAINER, phase, **status)
    marks = {labels.EXECUTOR_ID: str(number)}
    return _pod(f"exec-{number}", labels.EXECUTOR, run, owner, state, marks)


def service(name="job-ui-svc", run=1, owner=UID, kind="Service"):
    metadata = {
        "name": name,
        "uid": f"{name}-uid",
        "labels": {labels.APP_NAME: "job", labels.SUBMISSION_ID: submission(run)},
        "ownerReferences": [{"kind": "SparkApplication", "name": "job", "uid": owner}],
    }
    return {"kind": kind, "metadata": metadata}


def pod(document):
    return decode_pod(document).unwrap()


def unschedulable(message="0/3 nodes are available"):
    condition = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}
    return {"conditions": [condition | {"message": message}]}


def disrupted(reason="EvictionByEvictionAPI"):
    return {"conditions": [{"type": "DisruptionTarget", "status": "True", "reason": reason}]}


def node_lost():
    """What the node controller adds to a pod's status when its node stops reporting."""
    ready = [{"type": "Ready", "status": "False"}, {"type": "ContainersReady", "status": "True"}]
    return {"conditions": ready}
