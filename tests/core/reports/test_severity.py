"""How good or bad each state is."""

import pytest

from stoker.core.api.reports import Sign
from stoker.core.reports.severity import severity_of, severity_of_trouble

STATES = {
    "done": "COMPLETED Succeeded",
    "live": "RUNNING Running Ready Scheduled",
    "waiting": "NEW New SUBMITTED PENDING_RERUN Provisioning",
    "paused": "SUSPENDED SUSPENDING Suspended Deleted",
    "warn": "FAILING SUBMISSION_FAILED UNKNOWN Disrupted NotReady Missing",
    "failed": "FAILED Failed FailedValidation Invalid Refused",
}


@pytest.mark.parametrize("severity", STATES)
def test_each_state_has_its_severity_and_trouble_spoils_only_a_good_one(severity):
    states = STATES[severity].split()
    assert {severity_of(each) for each in states} == {severity}
    troubled = "warn" if severity in ("done", "live") else severity
    assert {severity_of(each, troubled=True) for each in states} == {troubled}


def test_only_a_failure_is_worse_than_a_warning():
    assert [severity_of_trouble(each) for each in Sign] == ["failed", *["warn"] * 7]
