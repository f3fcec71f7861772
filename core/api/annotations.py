"""Stoker's annotations, other than those that override a flag."""

from collections.abc import Mapping

PREFIX = "stoker.dev/"
RERUN = PREFIX + "rerun"
"""Giving this a new value restarts the application, as an edit does."""
SECRET_CONF = PREFIX + "secret-conf"
"""The Spark and Hadoop properties whose values are in Secrets."""
PYTHON_REQUIREMENTS = PREFIX + "python-requirements"
"""The Python packages to install for each run, as in a requirements file."""
PYTHON_INDEX = PREFIX + "python-index"
"""The URL of the index that has those packages."""
PYTHON_INDEX_SECRET = PREFIX + "python-index-secret"
"""The Secret with the `username` and the `password` for that index."""
ACCOUNT_HINT = PREFIX + "service-account-hint"
"""The driver's service account, if neither the manifest nor any default names one."""
SCHEDULED_TIME = PREFIX + "scheduled-time"
"""The tick that a schedule's run is for."""
SCHEDULED_DATE = PREFIX + "scheduled-date"
"""The date of that tick in the schedule's time zone."""
TRIGGERED = PREFIX + "triggered"
"""Marks a schedule's run that a person asked for."""
PAST_TICK = PREFIX + "past-tick"
"""Marks a run that a person asked for with `trigger --at` or `backfill`."""
BACKFILL = PREFIX + "backfill"
"""On a schedule, the request for a backfill. On a run, the ID of the backfill that created it."""
UNRECORDED = PREFIX + "unrecorded"
"""What the schedule has yet to record of this run: its `start` or its `end`."""
GROWN_MEMORY = PREFIX + "grown-memory"
"""The sizes with which a schedule last succeeded, for its run to start from."""
FIRST_TRIED = PREFIX + "first-tried"
"""When the creation of the next run's driver first failed."""
NEXT_SIZE = PREFIX + "next-size"
"""The size that right-sizing has chosen for the next run."""
FILLED = PREFIX + "filled"
"""The fingerprints before and after Stoker filled in sizes for Kueue, written in the same patch."""

JOB = PREFIX + "job"
"""A label, not an annotation: the applications that share its value are runs of one job."""

OF_ONE_RUN = (SCHEDULED_TIME, SCHEDULED_DATE, TRIGGERED, PAST_TICK, BACKFILL, UNRECORDED, NEXT_SIZE)
"""Each run gets its own, so a run never inherits them from the schedule."""
OF_INDEX = (PYTHON_INDEX, PYTHON_INDEX_SECRET)
OF_PODS = (SECRET_CONF, PYTHON_REQUIREMENTS, *OF_INDEX)
"""Users write these, and they change a run's pods as a field of the spec would."""
EVERY = (RERUN, GROWN_MEMORY, FIRST_TRIED, FILLED, ACCOUNT_HINT, *OF_PODS, *OF_ONE_RUN)
AFFECT_RENDERING = (*OF_PODS, ACCOUNT_HINT, SCHEDULED_TIME, SCHEDULED_DATE)
"""The annotations that affect how a run's objects are rendered."""


def index_over(under: Mapping[str, str], over: Mapping[str, str]) -> dict[str, str]:
    """One set of annotations over another. One index's credentials never go to another index."""
    is_other = over.get(PYTHON_INDEX, under.get(PYTHON_INDEX)) != under.get(PYTHON_INDEX)
    kept = {k: v for k, v in under.items() if not (is_other and k == PYTHON_INDEX_SECRET)}
    return {**kept, **over}
