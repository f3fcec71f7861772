"""One namespace's submissions and verdicts, in calm and while another's reruns all hang."""

import asyncio
import itertools
import time
from statistics import median

from msgspec import json

from stoker.core.kube.kinds import APPLICATION
from tests.support.webhooks import broken_webhook
from tools.bench.arena import arena, each, names

_ALWAYS = {"type": "Always", "onFailureRetryInterval": 1}


async def isolation(command, reruns, seconds):
    """The probes begin as the drivers begin to fail, and go on for `seconds`."""
    async with arena() as site:
        site.start(command)
        hung, jobs = site.within("hung"), names("rerun", reruns)
        await hung.submit_all(jobs, restartPolicy=_ALWAYS)
        await each(jobs, lambda name: hung.set_phase(f"{name}-driver", "driver", "Running"))
        await site.submit_all(["warm-0"])
        calm = await probe(site, "calm", seconds / 4)
        with broken_webhook(site.cluster, "hung", hangs=True):
            _, behind = await asyncio.gather(
                each(jobs, lambda name: hung.set_phase(f"{name}-driver", "driver", "Failed")),
                probe(site, "behind", seconds),
            )
            stored = json.decode(await hung.call("GET", APPLICATION))["items"]
        states = [app["status"]["applicationState"]["state"] for app in stored]
        return {"hung": states.count("PENDING_RERUN"), "calm": calm, "behind": behind}


async def probe(site, prefix, seconds):
    submitted = await site.times(APPLICATION, b'"state":"SUBMITTED"')
    completed = await site.times(APPLICATION, b'"state":"COMPLETED"')
    waits, end = {"submission": [], "verdict": []}, time.monotonic() + seconds
    for number in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count()):
        name, asked = f"{prefix}-{number}", time.monotonic()
        await site.create(name)
        await site.until(lambda name=name: name in submitted)
        exited = time.monotonic()
        await site.set_phase(f"{name}-driver", "driver", "Succeeded")
        await site.until(lambda name=name: name in completed)
        waits["submission"].append(submitted[name] - asked)
        waits["verdict"].append(completed[name] - exited)
        await asyncio.sleep(0.1)
    return {what: {"p50_s": median(some), "max_s": max(some)} for what, some in waits.items()}
