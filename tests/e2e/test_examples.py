"""The embedding examples, run as their docstrings say."""

import sys
from pathlib import Path

from stoker.app.sandbox.processes import free_port
from stoker.app.sandbox.tools import tool
from tests.support.manifests import application

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_queue_stops_a_gang_that_never_forms_and_admits_the_next(cluster, ns, operator):
    ns.create(application("a-stuck", suspend=True, executor={"nodeSelector": {"no": "such"}}))
    ns.create(application("b-fine", suspend=True))
    port = free_port()
    relay = cluster.spawn(
        "relay", [tool("kubectl"), "proxy", "--address=127.0.0.1", f"--port={port}"]
    )
    relay.wait_until(lambda: "Starting to serve" in relay.output())
    queue = cluster.spawn(
        "queue",
        [
            sys.executable,
            EXAMPLES / "queue_controller.py",
            f"http://127.0.0.1:{port}",
            ns.name,
            "8",
        ],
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


def test_the_mini_operator_runs_a_job_to_its_end_and_cleans_up(cluster, ns):
    example = EXAMPLES / "mini_operator.py"
    assert len(example.read_text().splitlines()) < 100
    ns.create(application())
    mini = cluster.spawn("mini", [sys.executable, example, ns.name])
    try:
        ns.until_ready()
        # It would never release the driver of an application that was deleted.
        assert "finalizers" not in ns.driver()["metadata"]
        ns.edit(suspend=True)
        ns.until_state("SUSPENDED")
        assert ns.pods() == []
        ns.edit(suspend=False)
        ns.until_ready()
        ns.play("job-driver", "exit 0")
        ns.until_state("COMPLETED")
        ns.until(lambda: "Service/job-ui-svc" not in ns.objects())
        mini.wait_until(lambda: "job: SparkApplicationCompleted" in mini.output())
    finally:
        mini.kill()
        print(mini.output())
