"""The diagram of the five situations. Each edge has an example, which a test plays."""

from tests.support.conversation import Job

RETRIES = {"type": "OnFailure", "onFailureRetries": 1, "onSubmissionFailureRetries": 1}


def _refused(job):
    job.refusals = {"create Pod": (403, "no")}
    return job


def _suspended():
    job = Job(suspend=True)
    job.talk(0)
    return job


def _awaiting_retry():
    return Job(restartPolicy=RETRIES | {"onFailureRetryInterval": 60}).running().failed(2)


EDGES = {
    ("starting", "running"): ("the driver exists", Job),
    ("starting", "between"): (
        "refused, and a retry is left",
        lambda: _refused(Job(restartPolicy=RETRIES)),
    ),
    ("starting", "finished"): ("invalid, or refused with no retry left", lambda: _refused(Job())),
    ("starting", "suspended"): ("suspend", lambda: Job(suspend=True)),
    ("running", "between"): (
        "the driver exits, is lost or times out",
        lambda: Job().running().drive("Failed"),
    ),
    ("running", "starting"): ("edit", lambda: Job().running().edit(arguments=["a"])),
    ("running", "suspended"): ("suspend", lambda: Job().running().edit(suspend=True)),
    ("between", "starting"): (
        "the next run is due, or edit",
        lambda: Job(restartPolicy=RETRIES).running().failed(2),
    ),
    ("between", "finished"): ("no run follows", lambda: Job().running().drive("Succeeded")),
    ("between", "suspended"): ("suspend", lambda: _awaiting_retry().edit(suspend=True)),
    ("suspended", "starting"): (
        "resume, once no pod is left",
        lambda: _suspended().edit(suspend=False),
    ),
    ("finished", "starting"): ("edit", lambda: Job().running().failed(2).edit(arguments=["a"])),
}
"""For each hand-over, its label and a job whose next pass makes it."""


def diagram():
    edges = (f"    {old} --> {new}: {label}" for (old, new), (label, _) in EDGES.items())
    return "\n".join(["```mermaid", "stateDiagram-v2", "    [*] --> starting", *edges, "```"])
