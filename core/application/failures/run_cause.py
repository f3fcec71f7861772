"""Finds why a run failed: from the driver's pod, then its log, then the executors' deaths."""

import re
from datetime import datetime

from msgspec.structs import replace

from stoker.core.api.application import Application
from stoker.core.api.causes import CauseClass, DeathClass, RunCause, death_counts, format_deaths
from stoker.core.api.python_packages import failure_in
from stoker.core.api.status import WAITING, Status, driver_container
from stoker.core.application.failures.driver_log.classes import without_executors
from stoker.core.application.failures.driver_log.errors import (
    ended_main_thread,
    error_in_exit_exception,
    find_error,
)
from stoker.core.application.failures.driver_log.messages import DriverError, cause_from
from stoker.core.application.failures.excerpts import excerpt
from stoker.core.application.failures.exit_order import PERMANENT_CODES
from stoker.core.application.failures.exits import (
    HEAP_OOM_EXIT,
    KILLED_EXIT,
    NODE_LOST,
    OOM_KILLED,
    TOO_MANY_FAILURES_EXIT,
    failing_container,
    is_preemption,
    removal_of,
    was_killed,
    was_lost,
)
from stoker.core.application.failures.known import known_failure_of
from stoker.core.application.policy import Policy, may_store_quotes
from stoker.core.effects.http import LOG_BYTES
from stoker.core.effects.observed import Observed, answer_to, refusal_of, was_tried
from stoker.core.effects.steps import ReadEvents, ReadLog, list_events
from stoker.core.kube.conditions import find_condition
from stoker.core.kube.events import events_in
from stoker.core.kube.kinds import POD
from stoker.core.kube.labels import PYTHON_CONTAINER
from stoker.core.kube.pods import (
    Cause,
    Container,
    Exit,
    Phase,
    Pod,
    container_of,
    has_exited,
    phase_of,
    stays,
)
from stoker.core.kube.times import seconds_between

LOG_TIMEOUT = 9
"""Seconds for which a failing read of the log is retried, before the run's end is recorded."""

_OPENING = 100
_MAIN_THREAD_DIED = b'Exception in thread "main"'
_BY_REASON = {
    OOM_KILLED: CauseClass.DRIVER_CONTAINER_OOM,
    "StartError": CauseClass.BAD_COMMAND,
    "ContainerCannotRun": CauseClass.BAD_COMMAND,
}
_BY_EXIT_CODE = {
    TOO_MANY_FAILURES_EXIT: CauseClass.EXECUTORS_FAILED,
    HEAP_OOM_EXIT: CauseClass.DRIVER_HEAP_OOM,
    # A shell or tini exits with these if it cannot run or find the program.
    126: CauseClass.BAD_COMMAND,
    127: CauseClass.BAD_COMMAND,
}
_SIGNALS = {
    132: "SIGILL",
    134: "SIGABRT",
    135: "SIGBUS",
    137: "SIGKILL",
    139: "SIGSEGV",
    143: "SIGTERM",
}
_KILL_EXIT_CODES = (137, 143)
_FAILED_PROBE = re.compile("(?:Liveness|Startup) probe failed")
_CANNOT_RUN = re.compile(
    "(?:executable file|command) not found|[Nn]o such file or directory|[Pp]ermission denied"
    "|[Ee]xec format error"
)
_BY_DEATHS = {
    DeathClass.CONTAINER_OOM: CauseClass.EXECUTOR_CONTAINER_OOM,
    DeathClass.HEAP_OOM: CauseClass.EXECUTOR_HEAP_OOM,
}
# These failures are not Spark's, so the error is the last line of the log.
_ENDS_WITH_THE_ERROR = (CauseClass.INIT_CONTAINER_FAILED, CauseClass.BAD_COMMAND)


def cause_of_failure(
    status: Status, driver: Pod | None, deleted_first: bool, observed: Observed, policy: Policy
) -> RunCause | ReadLog | ReadEvents:
    """The cause of a run whose driver failed or is lost, or the read that must come first."""
    spark = driver_container(status)
    if driver and driver.before_deletion and has_exited(phase_of(driver.before_deletion, spark)):
        driver = replace(driver.before_deletion, gone=driver.gone)
    recorded = Cause(*status.ledger.disruption.split(": ", 1)) if status.ledger.disruption else None
    if removal := (removal_of(driver) if driver else None) or recorded:
        how = CauseClass.PREEMPTED if is_preemption(removal) else CauseClass.EVICTED
        return RunCause(class_=how, message=excerpt(str(removal)))
    if driver is None or deleted_first or phase_of(driver, spark) is not Phase.FAILED:
        return _cause_of_deletion(driver, spark, observed, policy)
    if driver.cause and driver.cause.reason == CauseClass.DEADLINE_EXCEEDED:
        return RunCause(class_=CauseClass.DEADLINE_EXCEEDED, message=excerpt(driver.cause.message))
    container = failing_container(driver, spark)
    if (exit := container.exit) is None:
        return RunCause(class_=CauseClass.NOT_STARTED, message=excerpt(str(driver.cause or "")))
    cause = _cause_of_exit(driver, container, exit, observed, policy)
    if not isinstance(cause, RunCause):
        return cause
    cause = replace(cause, container=container.name, exit_code=exit.exit_code, reason=exit.reason)
    if status.ledger.requested.local:
        return without_executors(cause)
    return with_executors_deaths(cause, status)


def log_timeout_left(app: Application, driver: Pod, observed: Observed, now: datetime) -> float:
    """Seconds left for retrying a failed read of a failed driver's log; 0 if none is due."""
    container = failing_container(driver, driver_container(app.status))
    refusal = refusal_of(observed, ReadLog(POD, driver.meta.name, container.name))
    if refusal is None or refusal.code in PERMANENT_CODES or app.suspend or not stays(driver):
        return 0
    waiting = find_condition(app.status.conditions, WAITING)
    since = waiting.last_transition_time if waiting else None
    return LOG_TIMEOUT - abs(seconds_between(since or now, now))


def _cause_of_deletion(
    driver: Pod | None, spark: str, observed: Observed, policy: Policy
) -> RunCause | ReadLog:
    """People delete a driver that hangs after its main thread died, so this keeps that exception.

    The log is read once, with no retry. An evicted driver never gets here, so no drain waits.
    """
    deleted = RunCause(class_=CauseClass.DRIVER_DELETED)
    exit = container_of(driver, spark).exit if driver and not driver.gone else None
    if not (driver and exit and exit.exit_code in _KILL_EXIT_CODES and policy.excerpts):
        return deleted
    read = ReadLog(POD, driver.meta.name, spark)
    if not (was_lost(exit) or was_tried(observed, read)):
        return read
    tail = answer_to(observed, read)
    # SIGTERM stops Spark, after which a Python traceback that the job handled would look fatal.
    log = tail.decode(errors="replace") if _MAIN_THREAD_DIED in tail else ""
    if error := ended_main_thread(log, policy.secret_conf, may_store_quotes(policy)):
        return replace(
            deleted, message=f"its main thread had died: {error.message or error.class_}"
        )
    return deleted


def _cause_of_exit(
    driver: Pod, container: Container, exit: Exit, observed: Observed, policy: Policy
) -> RunCause | ReadLog | ReadEvents:
    """Asks for no read after one has failed, so that a pass waits for at most one timeout."""
    if container.name == PYTHON_CONTAINER and (failure := _install_failure(exit)):
        return RunCause(class_=CauseClass.PYTHON_INSTALL_FAILED, message=failure)
    by_code = _BY_EXIT_CODE.get(exit.exit_code, CauseClass.DRIVER_FAILED)
    class_ = _BY_REASON.get(exit.reason, by_code)
    cause = RunCause(class_=CauseClass.INIT_CONTAINER_FAILED if driver.failed_init else class_)
    if exit.reason in _BY_REASON:
        return replace(cause, message=_told(exit.message, _CANNOT_RUN, policy))
    events = list_events(driver.meta)
    by_kubelet = bool(driver.cause) or _was_stopped(answer_to(observed, events), container.name)
    if container.probed and (exit.exit_code in _KILL_EXIT_CODES or was_lost(exit)):
        if not was_tried(observed, events):
            return events
        probe = _failed_probe(answer_to(observed, events), container.name, policy)
        # Without the events, a probe cannot be ruled out.
        return probe or _with_signal(cause, exit, by_kubelet or bool(refusal_of(observed, events)))
    read = ReadLog(POD, driver.meta.name, container.name)
    if policy.excerpts and not was_lost(exit):
        if not (driver.gone or was_tried(observed, read)):
            return read
        cause = _with_error(cause, exit, driver.exit_exception, answer_to(observed, read), policy)
    guess = _with_signal(cause, exit, by_kubelet)
    # Only events show that the kubelet sent the signal, as it does after a failed postStart hook.
    is_a_guess = guess.class_ is CauseClass.DRIVER_CONTAINER_OOM and guess is not cause
    may_ask = not (was_tried(observed, events) or refusal_of(observed, read))
    return events if is_a_guess and may_ask else guess


def _install_failure(exit: Exit) -> str:
    """Empty for an end that is not the script's own, such as the loss of its node."""
    if exit.reason == OOM_KILLED:
        return failure_in("OutOfMemory")
    return failure_in("NoPython" if exit.exit_code == 127 else exit.message)


def _with_signal(cause: RunCause, exit: Exit, may_be_the_kubelets: bool) -> RunCause:
    """What the exit itself says, where no error, deletion, eviction, deadline or probe does."""
    if was_lost(exit) and not may_be_the_kubelets:
        return RunCause(class_=CauseClass.EVICTED, message=NODE_LOST)
    signal = None if was_lost(exit) else _SIGNALS.get(exit.exit_code)
    if cause.class_ is not CauseClass.DRIVER_FAILED or signal is None:
        return cause
    how, words = CauseClass.DRIVER_KILLED, f"it was killed by {signal}"
    if was_killed(exit) and not may_be_the_kubelets:
        how, words = CauseClass.DRIVER_CONTAINER_OOM, f"{words}, most likely for lack of memory"
    # A known failure's name stays in front, since its cure is found by that.
    parts = (cause.message, words) if known_failure_of(cause) else (words, cause.message)
    return RunCause(class_=how, message=_joined(*parts))


def _was_stopped(response: bytes, container: str) -> bool:
    """Whether the pod's events say that the kubelet stopped the container."""
    return any(
        each.reason == "FailedPostStartHook"
        or (each.reason == "Killing" and container in each.message.split())
        for each in events_in(response)
    )


def _failed_probe(response: bytes, container: str, policy: Policy) -> RunCause | None:
    """The failed probe that killed the container, if any. Its `Killing` event does not say why."""
    failures = [each.message for each in events_in(response) if _FAILED_PROBE.match(each.message)]
    if not (failures and _was_stopped(response, container)):
        return None
    # The rest of the message is the probe's output.
    message = _told(failures[-1], _FAILED_PROBE, policy)
    return RunCause(class_=CauseClass.PROBE_FAILED, message=message)


def _told(text: str, fixed_words: re.Pattern[str], policy: Policy) -> str:
    """The text if it may be quoted. Otherwise only those of these fixed words that it has."""
    if may_store_quotes(policy):
        return excerpt(text)
    found = fixed_words.search(text)
    return found[0] if found else ""


def _with_error(cause: RunCause, exit: Exit, noted: str, tail: bytes, policy: Policy) -> RunCause:
    """The cause with the error from the log's `tail`, the annotation or the termination message."""
    # The API server truncates a long tail at its end, which is where the error would be.
    log = tail.decode(errors="replace") if len(tail) < LOG_BYTES else ""
    own = "" if exit.message in log else exit.message
    of_init = cause.class_ is CauseClass.INIT_CONTAINER_FAILED
    # An init container is often a shell script, whose exit code says nothing about an exception.
    in_log = find_error(log or own, None if of_init else exit.exit_code)
    error = _fuller(error_in_exit_exception(noted), in_log)
    quote = may_store_quotes(policy)
    found = cause_from(error, quote, policy.secret_conf) if error else cause
    own = own if quote else ""
    if error and not error.only_printed:
        more = f"termination message: {excerpt(own, 200)}" if own and log else ""
        # Exit 52 is this JVM's own OOM, even in a task's frames: a local master runs tasks here.
        is_certain = of_init or cause.class_ is CauseClass.DRIVER_HEAP_OOM
        class_ = cause.class_ if is_certain else found.class_
        return RunCause(class_=class_, message=_joined(found.message, more))
    has_traceback = error and error.trace.where
    if cause.class_ in _ENDS_WITH_THE_ERROR and not (has_traceback or (error and error.known)):
        last = log.strip().rpartition("\n")[2]
        return replace(cause, message=_told(own or last, _CANNOT_RUN, policy))
    # Spark logs why it exits with 11, and a shell runs no Python. So the program chose the code.
    is_programs_code = has_traceback if cause.class_ is CauseClass.BAD_COMMAND else error
    if is_programs_code and cause.class_ in (CauseClass.EXECUTORS_FAILED, CauseClass.BAD_COMMAND):
        cause = RunCause(class_=CauseClass.DRIVER_FAILED)
    return replace(cause, message=excerpt(own) or found.message)


def _fuller(noted: DriverError | None, in_log: DriverError | None) -> DriverError | None:
    """The annotation has the right exception, but only the log has its frames and its root."""
    both = [
        each.trace.chain[0].text[:_OPENING] for each in (noted, in_log) if each and each.trace.chain
    ]
    is_the_same = len(both) == 2 and both[0] == both[1]
    return in_log if is_the_same or noted is None else noted


def _joined(*parts: str) -> str:
    return "; ".join(filter(None, parts))


def with_executors_deaths(cause: RunCause, status: Status) -> RunCause:
    """If the driver failed because it lost executors, adds what those executors died of."""
    deaths = status.executor_deaths
    counts = death_counts(deaths)
    if cause.class_ is CauseClass.EXECUTOR_CONTAINER_OOM and deaths and not deaths.container_oom:
        # The log has only the executors' exit code. Their pods show that a probe may have sent it.
        others = (each.message for each in deaths.samples if each.class_ is DeathClass.OTHER)
        if any(f"ExitCode: {KILLED_EXIT}," in each for each in others):
            cause = replace(cause, class_=CauseClass.EXECUTORS_FAILED)
    if cause.class_ is not CauseClass.EXECUTORS_FAILED or not counts:
        return cause
    died = f"executors died: {format_deaths(deaths)}"
    return replace(
        cause,
        class_=_BY_DEATHS.get(max(counts, key=counts.__getitem__), cause.class_),
        message=_joined(cause.message, died),
    )
