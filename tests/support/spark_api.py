"""Replies of real Spark's REST API, which `python -m tools.spark_api` recorded."""

import gzip
from pathlib import Path

RECORDINGS = Path(__file__).parents[1] / "core" / "recordings" / "spark_api"
VERSIONS = ("3.5.10", "4.0.4", "4.3.0")
# These ran with spark.executor.processTreeMetrics.enabled.
WITH_PROCESS_METRICS = ("3.5.10", "4.0.4")
# The moments of one run with two executors of one core and 1 GiB, in order, on every version.
MOMENTS = ("started", "running", "spilled", "idle", "executor-killed")
# Two more drivers, on Spark 4.0.4 only. They ran in local mode, so they have no executors.
LOCAL_MOMENTS = ("many-jobs", "idle-stream")


def replies(version: str, moment: str) -> dict[str, bytes]:
    """The body of each reply, by its endpoint under /api/v1/applications/<id>/."""
    folder = RECORDINGS / version / moment
    return {
        endpoint: gzip.decompress((folder / f"{endpoint}.json.gz").read_bytes())
        for endpoint in ("allexecutors", "jobs", "stages")
    }
