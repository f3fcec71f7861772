"""A queue that admits SparkApplications one at a time, built on `stoker.core` alone.

It runs the oldest suspended application of the namespace. One whose pods are not all ready in
time is stopped in order, leaving no pod behind, and goes to the back of the queue.

    kubectl proxy &
    python examples/queue_controller.py http://127.0.0.1:8001 default 60
"""

import json
import sys
import time
from datetime import UTC, datetime
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from stoker import core

SERVER, NAMESPACE, TIMEOUT = sys.argv[1], sys.argv[2], float(sys.argv[3])
APPLICATIONS = f"/apis/sparkoperator.k8s.io/v1beta2/namespaces/{NAMESPACE}/sparkapplications"
PODS = f"/api/v1/namespaces/{NAMESPACE}/pods"


def send(request):
    """Our own client: any that gives a status code and a body will do."""
    url = f"{SERVER}{request.path}?{urlencode(request.query or {})}"
    body = request.body and json.dumps(request.body).encode()
    headers = {"Content-Type": request.content_type}
    try:
        with urlopen(Request(url, body, headers, method=request.method), timeout=30) as response:
            return response.status, response.read()
    except HTTPError as error:
        return error.code, error.read()
    except OSError:
        return 0, b""


def items(path):
    while (response := send(core.Request("GET", path)))[0] != 200:
        print(f"cannot list {path}: code {response[0]}", flush=True)
        time.sleep(1)
    return json.loads(response[1])["items"]


def applications():
    """The unfinished ones by name, oldest first."""
    apps = filter(None, (core.decode_application(a).value_or(None) for a in items(APPLICATIONS)))
    return {
        app.meta.name: app
        for app in sorted(apps, key=lambda app: app.meta.creation_timestamp)
        if app.status.application_state.state not in ("COMPLETED", "FAILED")
    }


def stop_some(app):
    """One pass of the ordered stop. True once nothing of the application is left."""
    this = core.Pass.begin(core.suspend_and_stop, app, datetime.now(UTC))
    while request := this.next_request():
        this = this.receive(*send(request))
    return this.wake == core.AtRest()


def run(name):
    """Admit the application, and return once it has ended or has been stopped."""
    send(core.request_for(applications()[name].meta, core.PatchSelf({"spec": {"suspend": False}})))
    deadline = time.monotonic() + TIMEOUT
    while app := applications().get(name):
        ready = core.readiness_of(app, core.observe(items(PODS)).unwrap())
        if time.monotonic() > deadline:
            if stop_some(app):
                print(f"{name}: stopped", flush=True)
                return
        elif ready.holds:
            deadline = float("inf")
        time.sleep(0.25)
    print(f"{name}: ended", flush=True)


while True:
    for name in applications():
        if name in applications():
            run(name)
    time.sleep(1)
