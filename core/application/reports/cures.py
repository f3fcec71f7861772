"""What to do about each cause: the field to change, and its value.

A failure in the table `failures/known/` has its own cure. Any other gets the cure of its class.
"""

import re
from collections.abc import Iterator, Sequence

from stoker.core.api.causes import CauseClass, DeathClass, RunCause
from stoker.core.application.failures.known import Fault, KnownFailure, known_failure_of
from stoker.core.application.reports.install_cures import cure_for_install
from stoker.core.application.reports.spec_fields import (
    Place,
    command_in,
    described,
    image_places,
    leaves,
    places_of,
    setting_in,
)
from stoker.core.kube.kinds import Json
from stoker.core.kube.objects import Meta

_FAULTS = {
    Fault.CODE: "The fault is in the job's code or settings.",
    Fault.DEPENDENCY: "The fault is in a dependency.",
    Fault.DATA: "The fault is in the data.",
    Fault.RESOURCES: "The fault is a limit on resources.",
    Fault.PERMISSIONS: "The fault is in permissions.",
    Fault.NETWORK: "The fault is in the network, or in an address.",
    Fault.PLATFORM: "The fault is in how the platform is set up.",
}
_START = "Start from the exception, and from its file and line if it has them."
# The class alone does not say whose fault these are, so their cures blame nobody.
_UNKNOWN = {
    CauseClass.PYTHON_EXCEPTION: f"Stoker does not know this failure. {_START}",
    CauseClass.JVM_EXCEPTION: f"Stoker does not know this failure. {_START}",
    CauseClass.SQL_ERROR: (
        "Stoker does not know this error of Spark SQL. Spark's manual explains each name in "
        "square brackets, under Error Conditions."
    ),
    CauseClass.TASK_FAILED: f"Stoker does not know this failure of a task on an executor. {_START}",
    CauseClass.DRIVER_FAILED: "Stoker does not know why the driver failed.",
}
_READ_THE_LOG = "`stoker logs -n {namespace} {name}` has the whole log while the pod lasts."
_POD_IS_GONE = (
    "The pod is gone, so only a log collector can have its log. The annotation "
    "stoker.dev/quote-errors keeps an error's message in the status."
)
_CURES = {
    CauseClass.MISSING_MODULE: (
        "Name its package in the annotation stoker.dev/python-requirements, or install it in "
        "{image}."
    ),
    CauseClass.MISSING_FILE: (
        "Correct {main}, or the entry of spec.deps. A local:// path must exist in {image}."
    ),
    CauseClass.MISSING_CLASS: (
        "Correct {main_class}, or add the jar that has the class to spec.deps or to {image}."
    ),
    CauseClass.MISSING_PERMISSION: (
        "Set {account} to an account that may manage pods, services, configmaps and "
        "persistentvolumeclaims, such as the Helm chart's, or bind it to such a Role."
    ),
    CauseClass.DRIVER_HEAP_OOM: (
        "Raise {driver_memory}, or collect and broadcast less data in the driver."
    ),
    CauseClass.DRIVER_CONTAINER_OOM: (
        "Raise {driver_overhead}, where Python and native memory live, or {driver_memory}."
    ),
    CauseClass.EXECUTOR_HEAP_OOM: (
        "Raise {executor_memory}, or split the data into more partitions."
    ),
    CauseClass.EXECUTOR_CONTAINER_OOM: (
        "Raise {executor_overhead}, where Python and native memory live, or {executor_memory}."
    ),
    CauseClass.EXECUTORS_FAILED: (
        "Stoker does not know why they fail. To keep their pods, set "
        "{spec.executor.deleteOnTermination=false}. While an executor's pod lasts, "
        "`stoker logs -n {namespace} {name} --executor N` has its log."
    ),
    CauseClass.EXECUTORS_REFUSED: "Change spec.executor so that the API server takes its pods.",
    CauseClass.INIT_CONTAINER_FAILED: "Fix the init container {container}.",
    CauseClass.PYTHON_INSTALL_FAILED: (
        "`stoker logs -n {namespace} {name}` has pip's output while the pod lasts."
    ),
    CauseClass.BAD_COMMAND: ("Correct {command}, or check that {image} is a Spark image."),
    CauseClass.PROBE_FAILED: "Fix or loosen that probe in spec.driver.template.",
    CauseClass.DEADLINE_EXCEEDED: "Raise {deadline}, or make the job shorter.",
    CauseClass.RUN_DEADLINE_EXCEEDED: (
        "Find what made the run slow, or raise the limit in the annotation stoker.dev/run-deadline."
    ),
    CauseClass.STALLED: (
        "Find in the driver's log what it waited for. If such a pause is normal for this job, "
        "raise the annotation stoker.dev/stall-timeout."
    ),
    CauseClass.DRIVER_KILLED: (
        "Native code crashed. Look for the library in the log, and replace it in {image}."
    ),
    CauseClass.EVICTED: (
        "If its node was low on memory, raise {driver_overhead}. Stoker reruns an evicted "
        "driver as often as stoker.dev/disruption-retries allows."
    ),
    CauseClass.PREEMPTED: (
        "Raise {spec.driver.priorityClassName}. Stoker reruns a preempted driver as often as "
        "stoker.dev/disruption-retries allows."
    ),
    CauseClass.DRIVER_DELETED: (
        "The pod was deleted, and not by Stoker; the API server's audit log says by whom. "
        "{spec.restartPolicy.type} decides whether it runs again."
    ),
    CauseClass.NOT_STARTED: (
        "Remove what kept the driver from starting, and `stoker rerun -n {namespace} {name}`."
    ),
    CauseClass.NOT_READY: "Ask for fewer or smaller executors, or allow them longer to start.",
    CauseClass.REFUSED: "Change what the API server's message names.",
    CauseClass.QUEUE_TIMEOUT: (
        "Let it wait longer with the annotation stoker.dev/queue-timeout, raise its "
        "stoker.dev/priority, or ask for a larger quota."
    ),
    CauseClass.EXCEEDS_QUOTA: (
        "Make the driver and the executors smaller, or ask for a larger quota. "
        "`{kubectl} describe resourcequota` shows the quotas."
    ),
    CauseClass.INVALID_SPEC: "Correct that field. `stoker validate` checks a manifest offline.",
}
_FOR_SIGNALS = {
    "SIGKILL": "Raise {driver_overhead}: the kernel may have killed Python alone.",
    "SIGTERM": (
        "Something outside the job stopped it, such as a node's shutdown, a person or another "
        "controller. `{kubectl} get events` may say which."
    ),
}
_SIGNAL = re.compile(r"killed by (SIG[A-Z]+)")
_PLACE = re.compile(r"\bat ([\w./-]{1,150}\.\w{1,6}:\d+)")
_FIRST_FACT = re.compile(r"[^;(]*\([a-z]+ ([^\s,)]+)")
_FOR_DEATHS = {
    DeathClass.CONTAINER_OOM: _CURES[CauseClass.EXECUTOR_CONTAINER_OOM],
    DeathClass.HEAP_OOM: _CURES[CauseClass.EXECUTOR_HEAP_OOM],
    DeathClass.EVICTED: (
        "If their nodes were low on memory, raise {executor_overhead}. Otherwise the nodes were "
        "drained or lost, and Spark replaces the executors."
    ),
    DeathClass.PREEMPTED: "Raise {spec.executor.priorityClassName}.",
    DeathClass.OTHER: _CURES[CauseClass.EXECUTORS_FAILED],
}
_OUT_OF_MEMORY = (
    CauseClass.DRIVER_HEAP_OOM,
    CauseClass.DRIVER_CONTAINER_OOM,
    CauseClass.EXECUTOR_HEAP_OOM,
    CauseClass.EXECUTOR_CONTAINER_OOM,
)
_SHORT_NAMES: dict[str, list[Place]] = {
    "main": places_of("spec.mainApplicationFile"),
    "main_class": places_of("spec.mainClass"),
    "image": image_places("driver"),
    "executor_image": image_places("executor"),
    "account": places_of("spec.driver.serviceAccount"),
    "user": [("driver", each, "runAsUser") for each in ("securityContext", "podSecurityContext")],
    "deadline": places_of("spec.driver.template.spec.activeDeadlineSeconds"),
    "driver_memory": places_of("spec.driver.memory"),
    "driver_overhead": places_of("spec.driver.memoryOverhead"),
    "executor_memory": places_of("spec.executor.memory"),
    "executor_overhead": places_of("spec.executor.memoryOverhead"),
}
_IN_BRACES = re.compile(r"\{([\w.]+)(?:=([^}]+))?}")
_END_OF_SENTENCE = re.compile(r"(?<=\.) (?=[A-Z`])")
_FULL_VOLUME = re.compile(r'Usage of EmptyDir volume "([^"]+)" exceeds the limit "([^"]+)"')
OUT_OF_MEMORY = "OutOfMemory"
_LONGEST_QUOTE = 400
# What a driver's log or a refusal says: the cause, how to recognise it, and the cure. A pattern
# that starts with a repetition is anchored, or a long line would be read again from each character.
_PATTERNS = (
    (
        "QuotaExceeded",
        re.compile(r"(?:exceeded|failed) quota: .*"),
        "Ask for less (cores, memory, instances), wait for other jobs to end, or raise the quota; "
        "`kubectl describe resourcequota` shows its use.",
    ),
    (
        "MissingServiceAccount",
        re.compile(r'serviceaccount "[^"]*" not found'),
        "Create that account, or set spec.driver.serviceAccount to one that exists.",
    ),
    (
        "MissingPermission",
        re.compile(r'User "[^"]*" cannot \w+ resource "[^"]*"[^.]*'),
        "Bind that account to a Role that allows it. A driver needs to manage pods, services, "
        "configmaps and persistentvolumeclaims; the Helm chart makes such an account.",
    ),
    (
        OUT_OF_MEMORY,
        re.compile(r"(?<![^\n;])[^\n;]*OOMKilled"),
        "Raise memoryOverhead (Python and native memory live there) or memory for that role.",
    ),
)
_KINDS = {kind.lower(): kind for kind in ("ConfigMap", "Secret", "PersistentVolumeClaim")}
_MISSING = re.compile(
    r'(?P<kind>configmap|secret|persistentvolumeclaim) "(?P<name>[-.\w]{1,253})" not found'
    r"|couldn't find key (?P<key>\S{1,253}) in (?P<in>ConfigMap|Secret) "
    r"[-\w]{1,63}/(?P<holder>[-.\w]{1,253})"
)


def cure_for(cause: RunCause, subject: Meta, spec: Json, *, pod_exists: bool = True) -> str:
    """What to do about a run of this subject. `pod_exists` says whether its driver still does."""
    row = known_failure_of(cause)
    # A JVM that is out of memory throws other errors too, whose cures would not help.
    if row and (row.fault is Fault.RESOURCES or cause.class_ not in _OUT_OF_MEMORY):
        place = _PLACE.search(cause.message)
        cure = _cure_of(row, cause.message, spec)
        cure = cure.replace("{place}", place[1] if place else "the innermost frame")
        return f"{_FAULTS[row.fault]} {_filled(cure, subject, spec)}"
    signal = _SIGNAL.search(cause.message) if cause.class_ is CauseClass.DRIVER_KILLED else None
    if signal and signal[1] in _FOR_SIGNALS:
        return _filled(_FOR_SIGNALS[signal[1]], subject, spec)
    if unknown := _UNKNOWN.get(cause.class_):
        return _filled(f"{unknown} {_READ_THE_LOG if pod_exists else _POD_IS_GONE}", subject, spec)
    if cause.class_ is CauseClass.PYTHON_INSTALL_FAILED:
        return _filled(f"{cure_for_install(cause.message)} {_CURES[cause.class_]}", subject, spec)
    full = cause.class_ is CauseClass.EVICTED and _for_full_disk(cause.message, "driver", spec)
    return full or _filled(_CURES[cause.class_], subject, spec, cause.container)


def cure_for_deaths(how: DeathClass, words: str, subject: Meta, spec: Json) -> str:
    """What to do about executors that die in this way, of which a kubelet said `words`."""
    return _for_full_disk(words, "executor", spec) or _filled(_FOR_DEATHS[how], subject, spec)


def image_of(spec: Json, role: str) -> str:
    """The field that gives this role its image, with its value."""
    return described(spec, image_places(role))


def field_naming(spec: Json, value: str, hint: str) -> str:
    """The first field that has this value and `hint` in its path, or words for not knowing."""
    paths = (
        path
        for path, leaf in leaves(spec)
        if (leaf == value or path.endswith(f".{value}]")) and hint in path.lower()
    )
    return next(paths, "the field that names it")


def _for_full_disk(eviction: str, role: str, spec: Json) -> str:
    if volume := _FULL_VOLUME.search(eviction):
        name, limit = volume.groups()
        field = field_naming(spec, name, "spec.volumes").removesuffix(".name")
        where = f"{field}.emptyDir.sizeLimit" if field.startswith("spec") else "the sizeLimit"
        return f"Raise {where} of the volume {name} ({limit}), or write less to it."
    if "ephemeral" in eviction:
        return (
            f"Raise the ephemeral-storage request and limit in spec.{role}.template, or mount a "
            "volume whose name starts with spark-local-dir-."
        )
    return ""


def _cure_of(row: KnownFailure, message: str, spec: Json) -> str:
    if row.if_set is None:
        return row.cure
    pattern, other_cure = row.if_set
    fact = _FIRST_FACT.match(message)
    pattern = pattern.replace("FACT", re.escape(fact[1]) if fact else "(?!)")
    is_set = any(re.search(pattern, f"{path}={value}") for path, value in leaves(spec))
    return other_cure if is_set else row.cure


def _filled(cure: str, subject: Meta, spec: Json, container: str = "") -> str:
    """Replaces what a cure has in braces.

    A field (`{spec.deps.jars}`), a property of Spark or Hadoop (`{fs.s3a.endpoint}`) or one of
    `_SHORT_NAMES` becomes its place in the manifest, with its present value. `{PROPERTY=VALUE}`
    adds "to VALUE", and its whole sentence is left out if the spec has that value already. So
    is a sentence that compares the roles' images, if they have one image.
    """
    where = field_naming(spec, container, "initcontainers").removesuffix(".name")
    words = {
        "name": subject.name,
        "namespace": subject.namespace,
        "kubectl": f"kubectl -n {subject.namespace}",
        "command": command_in(spec),
        "container": f"{container}, in {where}",
    }

    def fill(braces: re.Match[str]) -> str:
        name, advised = braces.groups()
        if name in words:
            return words[name]
        field = described(spec, _SHORT_NAMES.get(name) or places_of(name))
        return f"{field} to {advised}" if advised else field

    sentences = (each for each in _END_OF_SENTENCE.split(cure) if not _is_done(each, spec))
    return _IN_BRACES.sub(fill, " ".join(sentences))


def _is_done(sentence: str, spec: Json) -> bool:
    if "{image}" in sentence and "{executor_image}" in sentence:
        return image_of(spec, "driver") == image_of(spec, "executor")
    return any(
        advised.lower() in setting_in(spec, places_of(name))[1].lower().split(",")
        for name, advised in _IN_BRACES.findall(sentence)
        if advised
    )


def known_causes_in(texts: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """The cause, the words that show it and the cure, for each text that names a cause."""
    for cause, pattern, cure in _PATTERNS:
        for text in texts:
            if said := pattern.search(text):
                yield cause, said[0].strip()[:_LONGEST_QUOTE], cure


def missing_objects_in(texts: Sequence[str]) -> Iterator[tuple[str, str, str, str]]:
    """The kind, the name, the key if only that is missing, and the words, for what a pod lacks."""
    for text in texts:
        for said in _MISSING.finditer(text):
            kind = said["in"] or _KINDS[said["kind"]]
            yield kind, said["name"] or said["holder"], said["key"] or "", said[0]
