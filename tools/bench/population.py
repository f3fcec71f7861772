"""Running applications with executor pods of the size that a real Spark driver gives them."""

from msgspec import json

from stoker.core.api.causes import DeathClass
from stoker.core.application.executors.executor_deaths import LONGEST_SAMPLE, SAMPLES_PER_CLASS
from stoker.core.application.failures.excerpts import LONGEST_EXCERPT
from stoker.core.application.status.status_updates import KEPT_RUNS
from stoker.core.effects.http import MERGE_PATCH
from stoker.core.kube import labels
from stoker.core.kube.kinds import APPLICATION, POD
from tests.parity.comparison import recording
from tests.support.builders import merged, when

_RECORDED = recording("defaults")["executor"]


async def owner_of(site, name):
    """What an executor must say to be this application's."""
    app = json.decode(await site.call("GET", APPLICATION, name))
    owner = {
        "apiVersion": app["apiVersion"],
        "kind": app["kind"],
        "name": name,
        "uid": app["metadata"]["uid"],
    }
    marks = {labels.APP_NAME: name, labels.SUBMISSION_ID: app["status"]["submissionID"]}
    return {"ownerReferences": [owner], "labels": marks}


def executor(owner, number):
    name = f"{owner['ownerReferences'][0]['name']}-exec-{number}"
    identity = merged(owner, {"name": name, "labels": {labels.EXECUTOR_ID: str(number)}})
    return _RECORDED | {"metadata": merged(_RECORDED["metadata"], identity | {"uid": None})}


async def start_executor(site, owner, number):
    pod = executor(owner, number)
    await site.call("POST", POD, body=pod)
    await site.set_phase(pod["metadata"]["name"], "executor", "Running")


async def run_pods(site, name, executors, **driver_status):
    await site.set_phase(f"{name}-driver", "driver", "Running", **driver_status)
    owner = await owner_of(site, name)
    for number in range(1, executors + 1):
        await start_executor(site, owner, number)


async def add_failed_runs(site, name):
    """A full history, with every excerpt at its longest and executors dead of every cause."""
    samples = [
        {"pod": f"{name}-exec-1", "class": how, "message": "…".rjust(LONGEST_SAMPLE, "x")}
        for how in DeathClass
    ]
    run = {
        "start": when(-(10**9)),
        "end": when(-(10**9)),
        "outcome": "Failed",
        "reason": "driver container failed with ExitCode: 1, Reason: Error",
        "cause": {
            "class": "TaskFailed",
            "container": labels.DRIVER_CONTAINER,
            "message": "…".rjust(LONGEST_EXCERPT, "x"),
            "exitCode": 1,
            "reason": "Error",
        },
        "executorDeaths": dict.fromkeys(DeathClass, 100) | {"samples": samples * SAMPLES_PER_CLASS},
    }
    # The live run's IDs are derived from its number, which is 1, so these are numbered below it.
    body = {"status": {"runs": [run | {"number": -back} for back in reversed(range(KEPT_RUNS))]}}
    await site.call("PATCH", APPLICATION, name, "status", body=body, content_type=MERGE_PATCH)
