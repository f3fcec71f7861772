"""The API calls of one application's whole life."""

import asyncio
import signal
from collections import Counter

from stoker.core.kube import labels
from stoker.core.kube.kinds import APPLICATION, POD
from tools.bench.arena import arena, each
from tools.bench.population import executor, owner_of

_QUIET = 2.5
"""Longer than the operator lets executors' changes gather."""


async def calls_of_a_life(command, most):
    """By number of executors, the calls by resource. Each change happens to all of them at once."""
    async with arena(audit=True) as site:
        site.start(command)
        await site.submit_all(["warm-0"])
        return {count: await _life(site, f"life-{count}", count) for count in sorted({10, most})}


async def _life(site, name, count):
    await asyncio.sleep(_QUIET)
    before = len(site.cluster.audit_log())
    await site.submit_all([name], executor={"instances": count})
    completed = await site.times(APPLICATION, b'"state":"COMPLETED"')
    await site.set_phase(f"{name}-driver", "driver", "Running")
    owner = await owner_of(site, name)
    pods = {f"{name}-exec-{n}": executor(owner, n) for n in range(1, count + 1)}
    for change in (
        lambda pod: site.call("POST", POD, body=pods[pod]),
        lambda pod: site.set_phase(pod, "executor", "Running"),
        lambda pod: site.call("DELETE", POD, pod),
    ):
        await asyncio.sleep(_QUIET)
        # This API server would spread a hundred changes over seconds.
        site.process.signal(signal.SIGSTOP)
        await each(pods, change)
        site.process.signal(signal.SIGCONT)
    await asyncio.sleep(_QUIET)
    await site.set_phase(f"{name}-driver", "driver", "Succeeded")
    await site.until(lambda: completed)
    while labels.RUN_TRACKING.encode() in await site.call("GET", POD, f"{name}-driver"):  # noqa: ASYNC110
        await asyncio.sleep(0.5)
    await asyncio.sleep(_QUIET)
    entries = site.cluster.audit_log()[before:]
    return Counter(entry["objectRef"]["resource"] for entry in entries if entry["verb"] != "watch")
