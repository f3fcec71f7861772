"""The resource kinds that the operator serves."""

from datetime import datetime
from typing import Any

from stoker.app.controller import Controller
from stoker.app.settings import Settings
from stoker.core import labels
from stoker.core.application import Application, decode_application
from stoker.core.kinds import APPLICATION, INGRESS, POD, SERVICE
from stoker.core.lifecycle import decide
from stoker.core.observed import Observed
from stoker.core.policy import Policy, policy_for
from stoker.core.steps import Decision
from stoker.core.urgency import awaits_first_submission


def controllers(settings: Settings) -> tuple[Controller[Any], ...]:
    """Every kind. Only the first is required: the others are served if they are installed."""
    return (
        Controller(
            kind=APPLICATION,
            decode=decode_application,
            label=labels.APP_NAME,
            observes=(POD, SERVICE, INGRESS),
            decide=_decide_application,
            is_backlog=awaits_first_submission,
        ),
    )


def _decide_application(
    app: Application, observed: Observed, flags: Policy, now: datetime
) -> Decision:
    return decide(app, observed, policy_for(app, flags), now)
