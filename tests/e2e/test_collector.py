"""The operator calls a server that stands in for a scripted driver's REST API."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from stoker.core.kube.kinds import APPLICATION
from tests.support.manifests import application
from tests.support.spark_api import replies
from tests.support.waiting import holds

REPLIES = replies("4.0.4", "running") | {
    "applications": b'[{"id": "spark-1", "attempts": [{"startTimeEpoch": 1}]}]'
}


@pytest.fixture
def serve():
    """Serves the recorded replies at a pod's IP, and gives the paths that were asked for."""
    servers, paths = [], []

    class Api(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(REPLIES[self.path.partition("?")[0].rpartition("/")[2]])

    def start(pod):
        servers.append(ThreadingHTTPServer((pod["status"]["podIP"], 4040), Api))
        Thread(target=servers[-1].serve_forever).start()
        return paths

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def test_a_driver_is_called_only_with_the_flag_on_and_while_its_application_exists(
    ns, start_operator, serve
):
    """A run this young is sampled about every 4 s."""
    off = start_operator("--enable-collector=false")
    ns.create(application())
    paths = serve(ns.until_driver())
    ns.until_state("RUNNING")
    holds(lambda: not paths, 5)
    off.stop()

    start_operator()
    progress = ns.until(lambda: ns.status().get("progress"))
    assert (progress["completedTasks"], progress["activeTasks"]) == (16, 2)

    ns.delete(APPLICATION, "job")
    ns.until(lambda: not ns.pods())
    paths.clear()
    holds(lambda: not paths, 5)
