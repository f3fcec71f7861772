"""A stored status that cannot be true, since someone edited it or a clock was wrong."""

from datetime import datetime

from msgspec.structs import replace

from stoker.core.api.application import Application, state_of
from stoker.core.api.status import State, Status
from stoker.core.kube.times import after, before, stamp

CLOCK_SLACK = 60
"""Seconds by which the clocks of replicas and the API server may differ."""


def with_readable_state(app: Application) -> Status:
    """The status, with a state that follows from the rest of it if the stored one is nonsense."""
    status, ledger = app.status, app.status.ledger
    if state_of(app) is not State.NEW or not (ledger.run or status.submission_id):
        return status
    if ledger.run:
        # From either of these, the next decision works out the true state.
        ended = any(run.number == ledger.run for run in status.runs)
        state = State.FAILING if ended else State.SUBMITTED
    else:
        state = State.FAILED if status.termination_time else State.SUBMITTED
    return replace(status, application_state=replace(status.application_state, state=state))


def with_possible_times(status: Status, now: datetime) -> Status:
    """The status with no time in the future, and no driver that started before its submission."""
    latest, ledger = after(now, CLOCK_SLACK), status.ledger

    def past(moment: datetime) -> datetime:
        return stamp(now) if moment > latest else moment

    submitted, ended = status.last_submission_attempt_time, status.termination_time
    submitted = submitted and past(submitted)
    started = ledger.running_since and past(ledger.running_since)
    if started and submitted and started < before(submitted, CLOCK_SLACK):
        started = submitted
    return replace(
        status,
        last_submission_attempt_time=submitted,
        termination_time=ended and past(ended),
        runs=tuple(replace(run, start=past(run.start), end=past(run.end)) for run in status.runs),
        ledger=replace(
            ledger,
            running_since=started,
            first_tried=ledger.first_tried and past(ledger.first_tried),
            stopped_at=ledger.stopped_at and past(ledger.stopped_at),
        ),
    )
