"""Running applications with executor pods of the size that a real Spark driver gives them."""

from msgspec import json

from stoker.core.kube import labels
from stoker.core.kube.kinds import APPLICATION, POD
from tests.parity.comparison import recording
from tests.support.builders import merged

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


async def run_pods(site, name, executors):
    await site.set_phase(f"{name}-driver", "driver", "Running")
    owner = await owner_of(site, name)
    for number in range(1, executors + 1):
        await start_executor(site, owner, number)
