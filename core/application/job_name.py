"""The name under which the runs of a recurring job are kept together."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate

from msgspec import Struct

from stoker.core.api.annotations import JOB
from stoker.core.api.application import Application
from stoker.core.application.policy import is_airflows
from stoker.core.kube import labels
from stoker.core.kube.decoding import decode
from stoker.core.kube.kinds import SCHEDULE

LONGEST_JOB = len("airflow//") + 2 * labels.LONGEST_VALUE
_PLAIN = re.compile(r"[ !#-%'-;=?-\[\]-~]*")
"""Printable ASCII, less the quote, the backslash, `<`, `>` and `&`."""


class _Role(Struct, frozen=True):
    labels: Mapping[str, str] | None = None


class _Spec(Struct, frozen=True):
    driver: _Role | None = None


def job_name(app: Application) -> str:
    """What recurs: a schedule, a `stoker.dev/job` label, Airflow's DAG and task, or a name."""
    owners = (each.name for each in app.meta.owner_references if each.kind == SCHEDULE.kind)
    schedule = next(owners, app.meta.labels.schedule_name)
    named = f"schedule/{schedule}" if schedule else app.labels.get(JOB)
    return cut(named or _airflow_task(app) or app.meta.name, LONGEST_JOB)


def _airflow_task(app: Application) -> str | None:
    driver = decode(app.spec, _Spec).value_or(_Spec()).driver if is_airflows(app) else None
    marks = {**((driver and driver.labels) or {}), **app.labels}
    dag, task = marks.get("dag_id"), marks.get("task_id")
    return f"airflow/{dag}/{task}" if dag and task else None


def cut(text: str, size: int) -> str:
    """The start of the text that takes at most that many bytes in the API server's JSON."""
    if _PLAIN.fullmatch(text):
        return text[:size]
    # An escape takes up to six bytes, and no other character takes more.
    sizes = accumulate(1 if _PLAIN.fullmatch(each) else 6 for each in text[:size])
    return text[: bisect_right(list(sizes), size)]
