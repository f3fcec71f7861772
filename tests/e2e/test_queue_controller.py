"""The embedding example, run as its docstring says."""

import sys
from pathlib import Path

from stoker.app.sandbox.processes import free_port
from stoker.app.sandbox.tools import tool
from tests.support.manifests import application

EXAMPLE = Path(__file__).parents[2] / "examples" / "queue_controller.py"


def test_it_stops_a_gang_that_never_forms_and_admits_the_next(cluster, ns, operator):
    ns.create(application("a-stuck", suspend=True, executor={"nodeSelector": {"no": "such"}}))
    ns.create(application("b-fine", suspend=True))
    port = free_port()
    relay = cluster.spawn(
        "relay", [tool("kubectl"), "proxy", "--address=127.0.0.1", f"--port={port}"]
    )
    relay.wait_until(lambda: "Starting to serve" in relay.output())
    queue = cluster.spawn(
        "queue", [sys.executable, EXAMPLE, f"http://127.0.0.1:{port}", ns.name, "4"]
    )
    try:
        ns.until(lambda: ns.executors("a-stuck"))
        assert ns.pods("b-fine") == []
        queue.wait_until(lambda: "a-stuck: stopped" in queue.output())
        assert ns.pods("a-stuck") == []
        ns.until_ready("b-fine")
        ns.play("b-fine-driver", "exit 0")
        queue.wait_until(lambda: "b-fine: ended" in queue.output())
    finally:
        queue.kill()
        relay.kill()
