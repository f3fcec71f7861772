"""The state diagram, found by trying everything on the real `decide` and noting what it writes."""

from copy import copy
from itertools import pairwise

from tests.support.builders import driver
from tests.support.conversation import Job

_RETRIES = {"type": "OnFailure", "onFailureRetries": 1, "onSubmissionFailureRetries": 1}


def _driver_becomes(phase):
    def change(job):
        if pod := job.objects.get(("Pod", "job-driver")):
            job.put(pod | {"status": driver(phase)["status"]})

    return change


def _refuse(job):
    job.refusals = {} if job.refusals else {"create Pod": (403, "no")}


_CHANGES = (
    lambda job: None,
    lambda job: setattr(job, "now", job.now + 1000),
    lambda job: job.remove(),
    lambda job: job.edit(suspend=not job.document["spec"].get("suspend")),
    lambda job: job.edit(arguments=[str(job.document["metadata"]["generation"])]),
    _refuse,
    *map(_driver_becomes, ("Running", "Unknown", "Succeeded", "Failed")),
)


def _situation(job):
    pod = job.objects.get(("Pod", "job-driver"), {})
    phase = pod and pod.get("status", {}).get("phase", "Pending")
    suspend = bool(job.document["spec"].get("suspend"))
    return job.state, str(job.ledger.get("spent")), str(phase), suspend, bool(job.refusals)


def transitions():
    """Each pair of states of which the second was written over the first."""
    found = set()
    timeout = {"pods_ready_timeout": 1, "requeue_backoff_limit": 1}
    for start in (
        Job(),
        Job(restartPolicy=_RETRIES),
        Job(restartPolicy={"type": "Always"}),
        Job(flags=timeout),
    ):
        start.now, frontier, seen = 0, [start], set()
        for job in frontier:
            for change in _CHANGES:
                after = copy(job)
                after.objects = dict(job.objects)
                change(after)
                written = (line[6:] for line in after.talk(after.now) if line.startswith("write "))
                states = [job.state if job.status else "NEW", *written]
                found |= {pair for pair in pairwise(states) if pair[0] != pair[1]}
                if _situation(after) not in seen and after.ledger.get("run", 0) < 4:
                    seen.add(_situation(after))
                    frontier.append(after)
    return sorted(found)


def diagram():
    lines = (f"    {'[*]' if old == 'NEW' else old} --> {new}" for old, new in transitions())
    return "\n".join(["```mermaid", "stateDiagram-v2", *lines, "```"])
