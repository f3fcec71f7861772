"""Everything that can happen next, as (description, world, whether it is bound to happen)."""

from stoker.core.effects.steps import Read, ReadAll, WriteStatus
from tools.search.cluster import change_app, change_pod, change_thing, own_pods, relist, tick
from tools.search.world import JUST_NOW, LONG_AGO, Pod, Seen


def actions(operator, world):
    scenario = operator.scenario
    yield from _operator(operator, world)
    for pod in own_pods(world):
        yield from _deletion(world, pod) if pod.deleted else _life(scenario, world, pod)
        yield from _executor_creation(scenario, world, pod)
    for thing in world.things:
        if thing.deleted:
            yield f"{thing.name} goes", change_thing(world, thing, None), True
            if world.budget.faults:
                lost = change_thing(_spend(world, "faults"), thing, None, told=False)
                yield f"{thing.name} goes, and the event is lost", lost, False
    if world.budget.requests:
        yield from _user(scenario, _spend(world, "requests"))
    if world.budget.faults:
        yield from _faults(operator, _spend(world, "faults"))


def runs_per_budget(scenario):
    """How many runs one fresh set of retry budgets pays for."""
    return 1 + scenario.retries + (scenario.policy.requeue_backoff_limit or 0)


def _spend(world, what):
    return world._replace(budget=world.budget._replace(**{what: getattr(world.budget, what) - 1}))


def _add(world, **amounts):
    grown = {name: getattr(world.truth, name) + more for name, more in amounts.items()}
    return world._replace(truth=world.truth._replace(**grown))


def _operator(operator, world):
    if world.running:
        yield world.running.steps[0], operator.perform(world), True
    else:
        if world.dirty:
            yield "a pass begins", operator.begin(world), True
        if world.timer or operator.scenario.policy.reset_retries_after:
            yield "time passes", tick(world), world.timer
    if world.lagging:
        yield "the cache catches up", relist(world), True


def _life(scenario, world, pod):
    if pod.phase == "Pending" and not pod.executor_id:
        started = pod._replace(phase="Running", started=JUST_NOW)
        yield f"{pod.name} starts", change_pod(world, pod, started), True
    if pod.phase != "Running":
        return
    if pod.executor_id and world.budget.churn:
        failed = pod._replace(phase="Failed", exit_code=1)
        yield f"{pod.name} fails", change_pod(_spend(world, "churn"), pod, failed), False
    if not pod.executor_id:
        yield from _endings(scenario, world, pod)


def _endings(scenario, world, driver):
    policy = scenario.policy
    if policy.reset_retries_after and driver.started == LONG_AGO:
        world = _add(world, allowance=scenario.retries)
    if world.budget.exits:
        spent = _spend(world, "exits")
        won = spent._replace(truth=spent.truth._replace(succeeded=True))
        won = _add(won, allowance=scenario.restart == "Always")
        lost = _add(spent, failures=1, allowance=scenario.restart == "Always")
        succeeded, failed = (
            driver._replace(phase=phase, exit_code=code, ended=JUST_NOW)
            for phase, code in (("Succeeded", 0), ("Failed", 1))
        )
        yield f"{driver.name} succeeds", change_pod(won, driver, succeeded), False
        yield f"{driver.name} fails", change_pod(lost, driver, failed), False
    if world.budget.disruptions:
        used = scenario.budget.disruptions - world.budget.disruptions
        covered = used < policy.disruption_retries or policy.reset_retries_after > 0
        # After a fault the operator may never see why the pod went, and must call it a failure.
        blind = used >= policy.disruption_retries or scenario.budget.faults > 0
        spent = _add(_spend(world, "disruptions"), allowance=covered, failures=blind)
        evicted = driver._replace(disrupted=True, deleted=JUST_NOW)
        yield f"{driver.name} is evicted", change_pod(spent, driver, evicted), False


def _deletion(world, pod):
    if pod.phase == "Running" and not pod.executor_id:
        stopped = pod._replace(phase="Failed", exit_code=143)
        yield f"{pod.name} exits on SIGTERM", change_pod(world, pod, stopped), True
        return
    yield f"{pod.name} goes", change_pod(world, pod, None), True
    if world.budget.faults:
        lost = change_pod(_spend(world, "faults"), pod, None, told=False)
        yield f"{pod.name} goes, and the event is lost", lost, False


def _executor_creation(scenario, world, driver):
    """A driver keeps its executors up for as long as it runs, even while it is being deleted."""
    if driver.executor_id or driver.phase != "Running":
        return
    live = [p for p in own_pods(world) if p.executor_id and p.is_live() and not p.deleted]
    spare = scenario.budget.churn - world.budget.churn + bool(driver.deleted)
    if len(live) < scenario.executors and driver.made < scenario.executors + spare:
        number = driver.made + 1
        name = f"{driver.uid}-exec-{number}"
        world = change_pod(world, driver, driver._replace(made=number), told=False)
        phase = "Running" if scenario.schedulable else "Pending"
        executor = Pod(name, name, driver.submission, executor_id=number, phase=phase)
        yield f"{driver.name} creates {name}", change_pod(world, None, executor), not driver.deleted


def _user(scenario, world):
    if world.app.suspend:
        yield "the user resumes", change_app(_add(world, allowance=1), suspend=False), False
    else:
        yield "the user suspends", change_app(world, suspend=True), False
    if scenario.edits:
        renewed = _add(world, allowance=runs_per_budget(scenario))
        yield "the user edits", change_app(renewed, edits=world.app.edits + 1), False


def _faults(operator, world):
    fresh = relist(world)._replace(running=None, timer=False)
    restarted = fresh._replace(seen_pods=frozenset(map(Seen, world.pods)))
    yield "the operator crashes and restarts", restarted, False
    if world.running and not isinstance(world.running.steps[0], Read | ReadAll):
        lost = operator.perform(world, lose_response=True)
        yield ("the response is lost", world.running.steps[0]), lost, False
    for cache in () if world.lagging else ("app", "pods"):
        yield f"the {cache} cache falls behind", world._replace(lagging=cache), False


def describe(action):
    """An action in words."""
    match action:
        case str():
            return action
        case (what, step):
            return f"{describe(step)}, but {what}"
        case WriteStatus(status):
            return f"operator writes {status['applicationState'].get('state')}"
        case ReadAll(kind):
            return f"operator lists {kind.plural}"
    return f"operator: {type(action).__name__} {action.kind.kind} {action.name}"
