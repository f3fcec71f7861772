"""The loop releases the pods that no application will release, in virtual time."""

import anyio

from stoker.core.effects.http import Response
from stoker.core.effects.steps import NOTHING
from stoker.core.kube import labels
from stoker.core.kube.kinds import APPLICATION
from tests.support.builders import driver, merged
from tests.support.rig import Rig
from tests.support.virtual_time import in_virtual_time

HELD = merged(driver(), {"metadata": {"finalizers": [labels.RUN_TRACKING]}})
READ, RELEASE = "read SparkApplication job", "release job-driver"


def calls(rig):
    return [call for _, _, call in rig.calls]


@in_virtual_time
async def test_a_pod_whose_application_went_while_no_operator_ran_is_released_at_start():
    rig = Rig(lambda subject: NOTHING)
    rig.cache.on_change = lambda key, change: None
    rig.put_pod(HELD)
    async with rig.running():
        await anyio.sleep(10)
    assert calls(rig) == [READ, RELEASE]


@in_virtual_time
async def test_a_pod_is_released_when_its_application_is_deleted_and_not_before():
    rig = Rig(lambda subject: NOTHING)
    subject = rig.put()
    rig.put_pod(HELD)
    async with rig.running():
        await anyio.sleep(10)
        assert calls(rig) == []
        rig.cache.subjects(APPLICATION).remove(subject)
        await anyio.sleep(10)
    assert calls(rig) == [READ, RELEASE]


@in_virtual_time
async def test_another_operators_pod_stays_held():
    rig = Rig(lambda subject: NOTHING, serves=lambda namespace: False)
    rig.put()
    rig.put_pod(HELD)
    async with rig.running():
        await anyio.sleep(10)
    assert calls(rig) == []


@in_virtual_time
async def test_a_namespace_that_leaves_the_selector_has_its_pods_released_even_after_a_failure():
    rig = Rig(lambda subject: NOTHING, serves=lambda namespace: False)
    answers = iter([Response(503), Response(200)])
    rig.respond = lambda subject, step: next(answers)
    rig.put()
    rig.put_pod(HELD)
    async with rig.running():
        rig.loop.leave("team")
        await anyio.sleep(10)
        # Another operator may serve it by now.
        rig.put_pod(HELD, version=2)
        await anyio.sleep(10)
    assert calls(rig) == [RELEASE, RELEASE]
