"""A schedule whose ticks a test starts and measures one by one."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from stoker.core.api import record
from stoker.core.kube import labels
from stoker.core.kube.kinds import APPLICATION, CONFIG_MAP, RECORD, SCHEDULE
from stoker.core.kube.quantities import parse_quantity
from tests.node.chart import succeeds
from tests.node.jobs import PATIENCE, job
from tests.node.pod_memory import peaks_of_pods
from tests.support.builders import merged
from tests.support.manifests import config_map
from tests.support.namespace import name_of, uid_of

_PROGRAMS = Path(__file__).parent / "programs"
_MIB = 2**20


@dataclass(frozen=True)
class Pod:
    """Sizes are in MiB."""

    role: str
    limit: int
    peak: int


@dataclass(frozen=True)
class Tick:
    name: str
    rows: int
    pods: list[Pod]
    seconds: float
    gib_hours: float
    condition: dict
    runs: list[dict]

    @property
    def limits(self):
        return {pod.role: pod.limit for pod in self.pods}

    def __str__(self):
        pods = ", ".join(f"{p.role} {p.peak} of {p.limit} MiB" for p in self.pods)
        why = f"{self.condition.get('reason', '')} {self.runs[-1].get('measured')}"
        return f"{self.name}: {self.seconds:.0f} s, {self.gib_hours:.4f} GiB-hours, {pods}. {why}"


class Recurring:
    def __init__(self, ns, name, program, rows, spec, *, right_size):
        self.ns, self.name, self.rows, self.right_size = ns, name, rows, right_size
        self.ticks = []
        ns.create(config_map(f"{name}-code", {"job.py": (_PROGRAMS / program).read_text()}))
        ns.create(config_map(f"{name}-input", {"ROWS": str(rows)}))
        self.created = ns.create(_schedule(name, right_size, spec))

    def set_input(self, rows):
        """This leaves the spec as it is."""
        self.rows = rows
        self.ns.patch(CONFIG_MAP, f"{self.name}-input", {"data": {"ROWS": str(rows)}})

    def tick(self):
        """Run the job once. It must succeed once, with every pod inside its memory limit."""
        ns, seen = self.ns, {}

        def ended():
            pods = ns.pods(name)
            seen.update({uid_of(pod): pod for pod in pods})
            # The next tick must not share the cores with this one's executors.
            return len(pods) <= 1 and ns.state(name) in ("COMPLETED", "FAILED")

        if self.right_size and self.ticks:
            ns.until(self._is_recorded)
        with peaks_of_pods(ns.cluster) as peaks:
            created = succeeds(ns.stoker("trigger", self.name))
            name = created.split()[0].removeprefix("sparkapplication/")
            ns.until(ended, PATIENCE)
        app = ns.get(APPLICATION, name)
        runs = app["status"]["runs"]
        tick = Tick(
            name=name,
            rows=self.rows,
            pods=[_measured(pod, peaks) for pod in seen.values()],
            seconds=_seconds(runs[0]["start"], runs[-1]["end"]),
            gib_hours=sum(run["usage"]["memoryGibSeconds"] for run in runs) / 3600,
            condition=ns.condition("RightSized", name),
            runs=runs,
        )
        self.ticks.append(tick)
        print(tick, flush=True)

        assert ns.state(name) == "COMPLETED", ns.describe()
        assert ns.outcomes(name).count("Succeeded") == 1
        assert f"correct for {self.rows} rows" in ns.logs(runs[-1]["driverPodName"]).splitlines()
        assert not any(run["usage"].get("lowerBound") for run in runs)
        assert {pod.role for pod in tick.pods} == {"driver", "executor"}
        assert all(0 < pod.peak <= pod.limit for pod in tick.pods), tick
        template = self.created["spec"]["template"]
        assert ns.get(SCHEDULE, self.name)["spec"]["template"] == app["spec"] == template
        return tick

    def _is_recorded(self):
        """Whether the record, from which Stoker sizes the next run, has the last one."""
        data = (self.ns.get(RECORD, record.NAME) or {}).get("data", {})
        history = data.get("history", {}).get(f"schedule/{self.name}", {})
        return history.get("last") == self.ticks[-1].runs[-1]["end"]


def _schedule(name, right_size, spec):
    base = {
        "mainApplicationFile": "local:///etc/job/job.py",
        "restartPolicy": {"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 1},
        "sparkConf": {"spark.ui.enabled": "true"},
        "driver": {
            "configMaps": [{"name": f"{name}-code", "path": "/etc/job"}],
            "envFrom": [{"configMapRef": {"name": f"{name}-input"}}],
        },
    }
    annotations = {"stoker.dev/right-size": "true"} if right_size else {}
    return {
        "apiVersion": SCHEDULE.api_version,
        "kind": SCHEDULE.kind,
        "metadata": {"name": name, "annotations": annotations},
        # The 29th of February, so that only `stoker trigger` starts a tick.
        "spec": {"schedule": "0 0 29 2 *", "template": job(**merged(base, spec))["spec"]},
    }


def _measured(pod, peaks):
    (container,) = pod["spec"]["containers"]
    return Pod(
        role=pod["metadata"]["labels"][labels.ROLE],
        limit=int(parse_quantity(container["resources"]["limits"]["memory"]) / _MIB),
        peak=round(peaks[pod["spec"].get("hostname", name_of(pod))]),
    )


def _seconds(start, end):
    return (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()
