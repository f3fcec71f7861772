"""The commands and pages that show progress, stalls and waste. No operator runs, and each status is
one that the core wrote."""

import csv
import json
import os
import pty
import select
import subprocess
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

import pytest

from stoker.core.kube.kinds import APPLICATION
from tests.support.dashboard import STOKER, Dashboard
from tests.support.measurements import measured, running, sample, stalled, succeeded
from tests.support.records import manifest_of, ran, record_of

COUNTS = "1,200 of 4,000 tasks so far, 4 active, 1 failed"


def show(ns, name, job):
    if not ns.get(APPLICATION, name):
        ns.create(job.document | {"metadata": {"name": name}, "status": None})
    status = dict.fromkeys(ns.status(name) or ()) | job.status
    ns.patch(APPLICATION, name, {"status": status}, "status")


def with_samples(ns):
    now = datetime.now(UTC)
    ends = (now - timedelta(minutes=n) for n in range(3))
    runs = [ran(f"etl-{n}", end, "etl", cores=5, measured=measured()) for n, end in enumerate(ends)]
    ns.create(manifest_of(record_of([*runs, ran("brief", now, minutes=1)], now)))
    show(ns, "busy", sample(running()))
    show(ns, "stuck", stalled("NoTaskFinished"))


def test_the_commands(ns):
    with_samples(ns)
    titles, busy, stuck = ns.stoker("list", check=True).stdout.splitlines()
    assert titles.split()[4] == "TASKS"
    assert (busy.split()[4], "Stalled: NoTaskFinished: " in stuck) == ("1200/4000", True)
    assert f"Progress   {COUNTS}" in ns.stoker("explain", "busy", check=True).stdout
    every = json.loads(ns.stoker("explain", "-o", "json", check=True).stdout)["items"]
    assert [each["progress"]["usualSeconds"] for each in every] == [1500, 1500]
    deleted = ns.stoker("explain", "etl-1", check=True).stdout
    assert "Advice     Going by 3 measured runs, about 68% less memory than requested" in deleted

    table = ns.stoker("usage", check=True).stdout.partition("IDLE-CORE-HOURS\n")[2]
    assert table.partition("\n\n")[0].split() == [ns.name, "etl", "13.69", "4.50"]
    rows = csv.DictReader(ns.stoker("usage", "-o", "csv", check=True).stdout.splitlines())
    spare = {row["job"]: (row["spare_memory_gib_hours"], row["idle_core_hours"]) for row in rows}
    assert (spare["etl"], spare["brief"]) == (("13.687500", "4.500000"), ("", ""))
    (waste,) = json.loads(ns.stoker("usage", "-o", "json", check=True).stdout)["waste"]
    assert (waste["idleCoreSeconds"], waste["advice"]["lines"][1]) == (16200, "  memory: 896m")


def test_the_pages(ns, tmp_path):
    with_samples(ns)
    show(ns, "done", succeeded(sample(running())))
    pages = {
        "/": ("1,200/4,000 tasks", 'width="30.0%"', "Stalled"),
        f"/apps/{ns.name}/busy": (COUNTS, 'width="30.0%"', "25m", "peak 1,600 MiB"),
        f"/apps/{ns.name}/stuck": ("NoTaskFinished", "thread dumps"),
        f"/apps/{ns.name}/done": ("8,192 MiB", "memory: 2048m"),
        f"/deleted/{ns.name}/etl-1": ("peak 1,600 MiB", "Going by 3 measured runs"),
        f"/jobs/{ns.name}/etl": ("Usually takes</dt><dd>30m", "memory: 2048m"),
        "/usage": ("By waste", "13.69"),
    }
    with Dashboard(tmp_path, ns.environment(), "-n", ns.name) as dashboard:
        ns.until(lambda: "By waste" in dashboard.get("/usage").text)
        for path, wanted in pages.items():
            text = dashboard.get(path).text
            assert [each for each in wanted if each not in text] == [], path


@contextmanager
def waiting(ns, opened, *flags):
    """Gives the process, and what returns all that it has written to stderr."""
    (ours, theirs), written = opened(), bytearray()
    environment = ns.environment() | {"TERM": "xterm", "COLUMNS": "140"}
    command = [*STOKER, "wait", "job", "-n", ns.name, *flags]

    def text():
        # Reading a terminal that has been closed raises.
        with suppress(OSError):
            while select.select([ours], [], [], 0)[0] and (chunk := os.read(ours, 65536)):
                written.extend(chunk)
        return written.decode(errors="replace")

    with subprocess.Popen(command, stderr=theirs, env=environment) as process:
        os.close(theirs)
        try:
            yield process, text
        finally:
            process.kill()
            os.close(ours)


@pytest.mark.parametrize(
    ("opened", "flags", "has_bar"),
    [(pty.openpty, (), True), (pty.openpty, ("--logs",), False), (os.pipe, (), False)],
)
def test_wait_draws_a_bar_only_on_a_terminal_that_gets_no_log(ns, opened, flags, has_bar):
    job = sample(running())
    show(ns, "job", job)
    with waiting(ns, opened, *flags) as (process, text):
        ns.until(lambda: "job: RUNNING" in text())
        show(ns, "job", stalled("NoTaskFinished", job))
        ns.until(lambda: "job: RUNNING (stalled: no task has finished" in text())
        show(ns, "job", succeeded(job, 8001))
        ns.until(lambda: text() and process.poll() is not None)
        assert (process.returncode, "job: COMPLETED" in text()) == (0, True)
        assert (f"{COUNTS}; a run usually takes 25m" in text()) == has_bar
        hidden, shown = text().count("\x1b[?25l"), text().count("\x1b[?25h")
        assert (hidden, shown) == (has_bar, has_bar), "the cursor"
