"""What the rules pass to one another: a decision's inputs, and the status as changed so far."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from stoker.core.api.application import Application, state_of
from stoker.core.api.status import ACTIVE, WAITING, State, Status
from stoker.core.application.executors.executor_deaths import with_deaths
from stoker.core.application.executors.executor_timeline import with_sample
from stoker.core.application.failures.outcome import RunEnd
from stoker.core.application.policy import Policy
from stoker.core.application.sampling.measuring import latest_sample, measured_by
from stoker.core.application.sampling.storing import has_news
from stoker.core.application.starting.ownership import Owned
from stoker.core.application.status import status_updates
from stoker.core.application.status.completion import with_completion
from stoker.core.application.status.events import announce
from stoker.core.application.status.status_size import fitted
from stoker.core.application.status.status_updates import ANNOTATIONS_VALID, status_with_condition
from stoker.core.application.status.usage import usage_of_run, with_running_usage
from stoker.core.effects.observed import Observed
from stoker.core.effects.status_writes import is_stored, write_status
from stoker.core.effects.steps import UNANSWERED, Decision, RecordEvent, Wait
from stoker.core.kube.conditions import Finding


class StatusBuilder(Struct, frozen=True, kw_only=True):
    """The `with_` methods change the status. `proceed` and `blocked_on` give the decision."""

    app: Application
    """Its status includes the changes."""
    observed: Observed
    policy: Policy
    now: datetime
    own: Owned
    stored: Application
    """The application with the status that the cluster has."""
    announced: Status
    """The stored status after repair and takeover. Events report what has changed since."""

    def with_status(self, status: Status) -> "StatusBuilder":
        unchanged = status is self.app.status
        return self if unchanged else replace(self, app=replace(self.app, status=status))

    def with_state(self, state: State) -> "StatusBuilder":
        """A copy in this state. The error message stays."""
        entered = replace(self.app.status.application_state, state=state)
        return self.with_status(replace(self.app.status, application_state=entered))

    def with_condition(self, type: str, finding: Finding | None) -> "StatusBuilder":
        """A copy with this condition set, or removed if there is no finding."""
        return self.with_status(status_with_condition(self.app.status, type, finding, self.now))

    def with_run_ended(self, end: RunEnd) -> "StatusBuilder":
        """A copy with the current run added to the history and counted against its retries."""
        status, now = status_updates.with_packages(self.app.status, self.own.driver), self.now
        usage = usage_of_run(status, self.own, self.observed.followed_since, now)
        measured = measured_by(status, self.observed.sampled, end.at or now)
        return self.with_status(
            status_updates.ended(status, end, usage, self.policy, now, measured)
        )

    def with_deaths_counted(self) -> "StatusBuilder":
        """A copy that counts the executors that have died since the last decision."""
        return self.with_status(with_deaths(self.app.status, self.own.driver, self.own.executors))

    def with_stop_recorded(self) -> "StatusBuilder":
        """A copy that says Stoker is stopping the run, so its pods' exit codes are ignored."""
        return self.with_status(status_updates.stopping(self.app.status, self.now))

    def proceed(self, work: Decision) -> Decision:
        """Write the status, with no `Waiting` condition, and then do the work."""
        return self.with_condition(WAITING, None)._write_then(work)

    def blocked_on(self, work: Decision) -> Decision:
        """Write the status, with the work's wait reason as `Waiting`, and then do the work."""
        if not isinstance(work.wake, Wait) or work.wake == UNANSWERED:
            return self._write_then(work)
        if state_of(self.app) is State.NEW:
            event = RecordEvent("Normal", WAITING, work.wake.reason)
            return Decision((*work.steps, event), work.wake)
        waiting = Finding(True, WAITING, work.wake.reason)
        return self.with_condition(WAITING, waiting)._write_then(work)

    def _write_then(self, work: Decision) -> Decision:
        if state_of(self.app) is State.NEW:
            # Clients take any status to mean that a pod exists.
            return work
        finding = status_updates.annotations_finding(self.policy)
        status = self.with_condition(ANNOTATIONS_VALID, finding).app.status
        status = replace(status, observed_generation=self.app.meta.generation)
        status = with_completion(status, self.now)
        status = fitted(status, len(self.app.spec), self.observed, self.now)
        if is_stored(self.stored, status):
            return work
        # The timeline, the usage and the samples change constantly, so they cause no write here.
        status = with_sample(status, self.stored.status, self.now)
        if state_of(self.app) in ACTIVE:
            status = with_running_usage(status, self.own, self.observed.followed_since, self.now)
            sampled = latest_sample(status, self.observed.sampled)
            if sampled and has_news(sampled):
                status = replace(status, ledger=replace(status.ledger, sampled=sampled))
        events = announce(self.announced, status, self.own.executors)
        return Decision((*write_status(self.stored, status, events), *work.steps), work.wake)
