"""The model's operator: the real `decide` under the real rules of a pass, one call at a time."""

from stoker.core.application import lifecycle
from stoker.core.effects.observed import Interruption, Observed, Refusal
from stoker.core.effects.replies import absorb, next_steps, reply_to
from stoker.core.effects.steps import RecordEvent, Wait, WriteStatus
from stoker.core.kube.objects import decode_resource
from tools.search.cluster import Violation, call
from tools.search.world import NOW, decoded_app, decoded_pod, thing_json


class Pass:
    """A point within a pass. Equal points share one object, so each is decided only once."""

    def __init__(self, operator, subject, observed, decided_on, steps, replies=(), waits=False):
        self.operator, self.subject, self.decided_on = operator, subject, decided_on
        self.observed, self.steps, self.replies, self.waits = observed, steps, replies, waits
        self._after = {}

    def after(self, code, body, written):
        """The next point, or None if the response ends the pass."""
        if (code, body) not in self._after:
            self._after[code, body] = self._answered(code, body, written)
        return self._after[code, body]

    def _answered(self, code, body, written):
        step, *rest = self.steps
        reply = reply_to(step, code, body)
        if isinstance(reply, Interruption):
            return None
        subject = written if isinstance(step, WriteStatus) else self.subject
        replies = (*self.replies, (step, reply))
        if rest and not isinstance(reply, Refusal):
            return Pass(self.operator, subject, self.observed, self.decided_on, rest, replies)
        return self.operator.decided(subject, absorb(self.observed, replies), self.decided_on)


class Operator:
    def __init__(self, scenario):
        self.scenario = scenario
        self._starts, self._points = {}, {}

    def decided(self, subject, observed, decided_on):
        """The point at which the core has decided on this."""
        known = map(frozenset, (observed.pods, observed.resources, observed.performed.items()))
        key = subject, decided_on, *known
        if key not in self._points:
            app = decoded_app(self.scenario, subject)
            decision = lifecycle.decide(app, observed, self.scenario.policy, NOW)
            steps = next_steps(decision, observed)
            if isinstance(steps, Refusal):
                raise Violation(f"the pass cannot go on: {steps}")
            # Events change nothing that a decision sees.
            calls = [step for step in steps if not isinstance(step, RecordEvent)]
            waits = isinstance(decision.wake, Wait)
            self._points[key] = Pass(self, subject, observed, decided_on, calls, (), waits)
        return self._points[key]

    def begin(self, world):
        """The world once a pass has begun on what the caches hold."""
        key = world.seen_app, world.seen_pods, world.seen_things
        if key not in self._starts:
            observed = Observed(
                pods=tuple(map(decoded_pod, sorted(world.seen_pods, key=lambda seen: seen.pod))),
                resources=tuple(
                    decode_resource(thing.kind, thing_json(thing)).unwrap()
                    for thing in world.seen_things
                ),
            )
            gone = frozenset(seen for seen in world.seen_pods if seen.gone)
            self._starts[key] = self.decided(world.seen_app, observed, gone)
        return _at(world._replace(dirty=False, timer=False), self._starts[key])

    def perform(self, world, lose_response=False):
        """The world once the pass has made its next call."""
        point = world.running
        world, code, body = call(self.scenario, world, point.subject, point.steps[0])
        following = None if lose_response else point.after(code, body, world.app)
        if following is None and isinstance(point.steps[0], WriteStatus):
            # The subject is in doubt, so the next pass reads it live.
            world = world._replace(seen_app=world.app)
        return _at(world, following)


def _at(world, point):
    if point is None:
        # The backoff is far shorter than any policy's wait.
        return world._replace(running=None, dirty=True)
    if point.steps:
        return world._replace(running=point)
    seen = world.seen_pods - point.decided_on
    return world._replace(running=None, timer=point.waits, seen_pods=seen)
