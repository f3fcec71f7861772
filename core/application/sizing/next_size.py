"""Chooses the size of the next run of an application that has `stoker.dev/right-size`.

The choice goes into an annotation before the run starts, since a new application has no status.
`manifest_of` applies it, so the queue, a restarted operator and the run's pods all see one size.
"""

from msgspec import Struct, json
from msgspec.structs import replace

from stoker.core.api.annotations import NEXT_SIZE
from stoker.core.api.application import Application, manifest_as_asked, next_size_of
from stoker.core.api.measured import JobHistory, Sizing
from stoker.core.api.record import NAME, histories_in
from stoker.core.api.run_size import NextSize, Resized, RunSize, combined, is_shrunk, size_lines
from stoker.core.api.status import Outcome
from stoker.core.application import kueue
from stoker.core.application.job_name import job_name
from stoker.core.application.retries.retry import retries_left
from stoker.core.application.sizing import advice, repeats
from stoker.core.application.sizing.sizes import sizing_of
from stoker.core.application.status.builder import StatusBuilder
from stoker.core.effects.observed import answer_to, refusal_of, was_tried
from stoker.core.effects.steps import PatchSelf, ReadRecord
from stoker.core.kube.kinds import RECORD

_READ = ReadRecord(RECORD, NAME)
_FAILURES = (Outcome.FAILED, Outcome.DISRUPTED, Outcome.REFUSED)


class _Why(Struct, frozen=True):
    """What the `RightSized` condition says."""

    reason: str
    message: str


def step_to_size(builder: StatusBuilder) -> PatchSelf | ReadRecord | None:
    """The step that must come before the next run; None once its size stands."""
    app, policy, observed = builder.app, builder.policy, builder.observed
    chosen = next_size_of(app)
    is_on = policy.right_size and policy.collector
    sizing = sizing_of(manifest_as_asked(app), policy.platform, observed.rules) if is_on else None
    if sizing is None:
        return _noting(None) if chosen else None
    obstacle = _obstacle(app)
    if chosen and _stands(chosen.resized, sizing, obstacle):
        return None
    if not was_tried(observed, _READ):
        return _READ
    refusal = refusal_of(observed, _READ)
    if refusal and refusal.code != 404 and obstacle is None:
        why = f"the namespace's SparkRecord could not be read: {refusal.message}"
        obstacle = _Why("NoRecord", why)
    history = histories_in(answer_to(observed, _READ)).get(job_name(app))
    patch = _noting(next_size(app, sizing, history, obstacle))
    # If the annotation is refused, the run goes ahead at the size of its spec.
    return None if refusal_of(observed, patch) and not chosen else patch


def _noting(chosen: NextSize | None) -> PatchSelf:
    text = chosen and json.encode(chosen).decode()
    return PatchSelf({"metadata": {"annotations": {NEXT_SIZE: text}}})


def _stands(resized: Resized, sizing: Sizing, obstacle: _Why | None) -> bool:
    """Anyone who may edit the application can write the annotation, so it is checked."""
    fits = all(each == _within(each, sizing) for each in (resized.given, resized.fallback))
    return resized.asked == sizing.size and fits and (obstacle is None or not is_shrunk(resized))


def _within(size: RunSize, sizing: Sizing) -> RunSize:
    return combined(min, combined(max, size, sizing.least), sizing.size)


def _obstacle(app: Application) -> _Why | None:
    """Why the next run must have the size of its spec, whatever the job uses."""
    grown = app.status.ledger.grown
    if kueue.queue_of(app):
        return _Why("UnderKueue", "Kueue sizes the quota from the spec")
    if retries_left(app.status.ledger.retries_used, app.restart) == 0:
        why = "a run shrinks only while spec.restartPolicy leaves it a retry, and none is left"
        return _Why("NoRetry", why)
    if grown and grown.fingerprint == app.fingerprint:
        return _Why("MemoryGrown", "the job's memory has had to grow")
    return None


def next_size(
    app: Application, sizing: Sizing, history: JobHistory | None, obstacle: _Why | None
) -> NextSize:
    asked = sizing.size
    as_asked = Resized(fingerprint=app.fingerprint, asked=asked, given=asked, fallback=asked)
    history = history if history and history.asked == asked else None
    resized, why = as_asked, obstacle
    if why is None:
        resized, why = _after_failure(app, as_asked) or _advised(history, as_asked)
    given, fallback = _within(resized.given, sizing), _within(resized.fallback, sizing)
    lines = "".join(f"\n{line}" for line in size_lines(asked, given))
    return NextSize(
        uid=app.meta.uid,
        run=app.status.ledger.run + 1,
        resized=replace(resized, given=given, fallback=fallback),
        reason=why.reason,
        message=f"{why.message}. This run has {f'these sizes:{lines}' if lines else _OWN}",
    )


_OWN = "the sizes of its spec"


def _after_failure(app: Application, as_asked: Resized) -> tuple[Resized, _Why] | None:
    """The record may not have the failed run yet, so the status decides."""
    ended = (run for run in reversed(app.status.runs) if run.outcome is not Outcome.SUSPENDED)
    last = next(ended, None)
    if not (last and last.resized and last.outcome in _FAILURES):
        return None
    if (last.resized.fingerprint, last.resized.asked) != (as_asked.fingerprint, as_asked.asked):
        return None
    how = "was too small, and is repeated" if repeats.is_repeated(last) else "failed"
    return repeats.after_failure(last, last.resized), _Why("FellBack", f"run {last.number} {how}")


def _advised(history: JobHistory | None, as_asked: Resized) -> tuple[Resized, _Why]:
    successes = history.successes if history else 0
    if not (history and history.highest and history.highest.sizing) or successes < advice.SUCCESSES:
        why = f"shrinking needs {advice.SUCCESSES} measured successes, and the job has {successes}"
        return as_asked, _Why("Measuring", why)
    needed, last_good = advice.advice_for_job(history), history.highest.sizing.size
    if needed is None and history.floor:
        why = "an earlier run had no memory to spare: it ran out, spilled or spent long in GC"
        return as_asked, _Why("AtFloor", why)
    if needed is None:
        return as_asked, _Why("Fits", "the job needs most of what it asks for")
    given = advice.step_towards(needed, last_good)
    fallback = repeats.fallback_for(given, last_good, as_asked.asked)
    why = f"{successes} measured runs needed less than the spec asks for"
    return replace(as_asked, given=given, fallback=fallback), _Why("Shrunk", why)
