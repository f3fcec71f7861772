"""What installing one small pure package adds to a run. It needs an idle machine."""

import time
from datetime import datetime
from statistics import median

import pytest

from stoker.core.kube.kinds import POD
from tests.node.chart import succeeds
from tests.node.jobs import SESSION
from tests.node.python_jobs import private_index, submit
from tests.support.package_index import installed_wheel

pytestmark = [pytest.mark.node, pytest.mark.install_time, pytest.mark.usefixtures("operator")]

_MOST_SECONDS = 10
_TASK = """
sc.parallelize([0], 1).foreach(lambda _: __import__("{}"))
spark.stop()
"""
_SCRIPTS = {
    "without": SESSION + _TASK.format("json"),
    "with": '# /// script\n# dependencies = ["idna"]\n# ///\n' + SESSION + _TASK.format("idna"),
}


def seconds_of_run(ns, folder, name):
    """From the start of `stoker submit --wait` to its end."""
    start = time.monotonic()
    succeeds(submit(ns, folder, "job.py", f"--name={name}", "--wait"))
    seconds = time.monotonic() - start
    ns.until(lambda: not ns.list(POD, "spark-role=executor"))
    return seconds


def seconds_of_install(driver):
    """The kubelet gives whole seconds."""
    (init,) = driver["status"]["initContainerStatuses"]
    start, end = (init["state"]["terminated"][each] for each in ("startedAt", "finishedAt"))
    return (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()


def test_a_small_package_adds_at_most_ten_seconds(restricted, tmp_path, capsys):
    ns, seconds = restricted, {"without": [], "with": [], "init container": []}
    with private_index(ns, installed_wheel("idna")):
        for turn in range(3):
            for kind, script in _SCRIPTS.items():
                (tmp_path / "job.py").write_text(script)
                seconds[kind].append(seconds_of_run(ns, tmp_path, f"{kind}-{turn}"))
            seconds["init container"].append(seconds_of_install(ns.driver(f"with-{turn}")))
    with capsys.disabled():
        for kind, each in seconds.items():
            print(f"{kind}: {median(each):.1f} s, the median of", *(f"{one:.1f}" for one in each))
    assert median(seconds["with"]) - median(seconds["without"]) <= _MOST_SECONDS
