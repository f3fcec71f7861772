"""The floor: a bare client that makes a submission's six writes, and decides and keeps nothing.

Run as a program, with KUBECONFIG naming the sandbox.
"""

import asyncio
import json
import os
import ssl
from pathlib import Path

import aiohttp
import uvloop

RECORDED = json.loads(
    (Path(__file__).parents[2] / "tests/parity/recordings/defaults/objects.json").read_text()
)
APPS = "/apis/sparkoperator.k8s.io/v1beta2"
WORKERS = 16


def template(recorded):
    metadata = {key: value for key, value in recorded["metadata"].items() if key != "uid"}
    metadata["name"] = metadata["name"].replace("spark-drv", "defaults")
    body = recorded | {"metadata": metadata}
    if body.get("spec", {}).get("clusterIP", "None") != "None":
        body["spec"] = {k: v for k, v in body["spec"].items() if not k.startswith("clusterIP")}
    return json.dumps(body)


# spark-submit gives the executors' template a ConfigMap of its own. Stoker puts it with the conf.
POD_TEMPLATE, CONF = RECORDED["configMaps"]
WRITES = [
    (
        "pods",
        template(RECORDED["driver"]).replace(
            POD_TEMPLATE["metadata"]["name"], CONF["metadata"]["name"]
        ),
    ),
    ("configmaps", template(CONF | {"data": CONF["data"] | POD_TEMPLATE["data"]})),
    *(("services", template(each)) for each in RECORDED["services"]),
]


async def submit(session, metadata):
    async def send(method, path, text):
        body = text.replace("defaults", metadata["name"])
        async with session.request(method, path, data=body) as response:
            response.raise_for_status()
            await response.read()

    for plural, text in WRITES:
        await send("POST", f"/api/v1/namespaces/default/{plural}", text)
    path = f"{APPS}/namespaces/default/sparkapplications/{metadata['name']}/status"
    status = {
        "apiVersion": "sparkoperator.k8s.io/v1beta2",
        "kind": "SparkApplication",
        "metadata": {"name": "defaults", "resourceVersion": metadata["resourceVersion"]},
        "status": RECORDED["status"],
    }
    await send("PUT", path, json.dumps(status))
    about = {"kind": "SparkApplication", "namespace": "default", "name": "defaults"}
    event = {
        "metadata": {"name": "defaults.1"},
        "involvedObject": about,
        "reason": "SparkApplicationSubmitted",
    }
    await send("POST", "/api/v1/namespaces/default/events", json.dumps(event))


async def main():
    config = json.loads(Path(os.environ["KUBECONFIG"]).read_text())  # noqa: ASYNC240
    cluster, token = config["clusters"][0]["cluster"], config["users"][0]["user"]["token"]
    tls = ssl.create_default_context(cafile=cluster["certificate-authority"])
    queue = asyncio.Queue()

    async def work():
        while True:
            await submit(session, await queue.get())

    async with (
        aiohttp.ClientSession(
            cluster["server"],
            connector=aiohttp.TCPConnector(ssl=tls),
            headers={"Authorization": f"Bearer {token}", "Content-Type": "application/json"},
            timeout=aiohttp.ClientTimeout(),
        ) as session,
        asyncio.TaskGroup() as workers,
    ):
        for _ in range(WORKERS):
            workers.create_task(work())
        version = "0"
        while True:
            async with session.get(
                f"{APPS}/sparkapplications?watch=1&resourceVersion={version}"
            ) as watch:
                async for line in watch.content:
                    event = json.loads(line)
                    version = event["object"]["metadata"]["resourceVersion"]
                    if event["type"] == "ADDED":
                        queue.put_nowait(event["object"]["metadata"])


if __name__ == "__main__":
    uvloop.run(main())
