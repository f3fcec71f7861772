"""The manifest that stands for a Python file or a jar, and for the flags of `stoker submit`."""

import re
from collections.abc import Mapping
from posixpath import basename, splitext

from msgspec import Struct
from msgspec.structs import replace

from stoker.core.api.annotations import ACCOUNT_HINT, PREFIX, PYTHON_REQUIREMENTS
from stoker.core.kube.frozen import EMPTY
from stoker.core.kube.kinds import APPLICATION, SCHEDULE, Json
from stoker.core.submission.shipping.local_files import is_local
from stoker.core.submission.spark.settings import K8S
from stoker.core.submission.spark.submit_arguments import resource_type

USUAL_ACCOUNT = "spark"
INSTEAD_OF = {
    "--master": "leave it out, since the job runs in the kubeconfig's cluster",
    "--deploy-mode": "leave it out, since the mode is always cluster",
    "--properties-file": "give each property with --conf",
    "--driver-java-options": "give --conf spark.driver.extraJavaOptions=...",
    "--driver-class-path": "give --conf spark.driver.extraClassPath=...",
    "--driver-library-path": "give --conf spark.driver.extraLibraryPath=...",
    "--proxy-user": "set spec.proxyUser in a manifest",
}
"""The flags of `spark-submit` that Stoker lacks, and what to do."""

_IMAGE, _ACCOUNT = K8S + "container.image", K8S + "authenticate.driver.serviceAccountName"
_FLAG_FOR_FILES = {
    "spark.files": "--files",
    "spark.jars": "--jars",
    "spark.archives": "--archives",
    "spark.submit.pyFiles": "--py-files",
}


class JobFlags(Struct, frozen=True, kw_only=True):
    """Each has the name of its flag, which is `spark-submit`'s where that has one."""

    arguments: tuple[str, ...] = ()
    image: str | None = None
    name: str | None = None
    main_class: str | None = None
    service_account: str | None = None
    conf: Mapping[str, str] = EMPTY
    env: Mapping[str, str] = EMPTY
    label: Mapping[str, str] = EMPTY
    annotation: Mapping[str, str] = EMPTY
    requirements: tuple[str, ...] = ()
    no_imports: bool = False
    py_files: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    jars: tuple[str, ...] = ()
    archives: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    exclude_packages: tuple[str, ...] = ()
    repositories: tuple[str, ...] = ()
    driver_cores: int | None = None
    driver_memory: str | None = None
    executor_cores: int | None = None
    executor_memory: str | None = None
    num_executors: int | None = None
    retries: int | None = None
    schedule: str | None = None
    time_zone: str | None = None


def is_main_file(file: str) -> bool:
    return file.endswith((".py", ".jar"))


def misuse_of(file: str, flags: JobFlags) -> str:
    """Why these flags do not go with this file or with one another; empty if they do."""
    if not is_main_file(file):
        why = "only a .py file or a jar takes arguments and a job's flags; give manifests alone"
        return "" if flags == JobFlags(no_imports=flags.no_imports) else why
    for key, flag in _FLAG_FOR_FILES.items():
        if any(is_local(each.strip()) for each in flags.conf.get(key, "").split(",")):
            return f"--conf {key} ships no local file; give those to {flag}"
    if flags.time_zone and not flags.schedule:
        return "--time-zone goes only with --schedule"
    if flags.requirements and PYTHON_REQUIREMENTS in _annotations(flags):
        return f"give --requirements or the annotation {PYTHON_REQUIREMENTS}, and not both"
    if resource_type(file) == "python":
        return "--class goes only with a jar" if flags.main_class else ""
    has_python = flags.requirements or flags.py_files
    return "--requirements and --py-files go only with a .py file" if has_python else ""


def manifest_for(file: str, flags: JobFlags, account: str | None = None) -> Json:
    """An application, or a schedule if the flags have one. `account` is a guess."""
    # `spark-submit` has no flag for these two, and the operator takes them only as fields.
    flags = replace(
        flags,
        image=flags.image or flags.conf.get(_IMAGE),
        service_account=flags.service_account or flags.conf.get(_ACCOUNT),
        conf={key: text for key, text in flags.conf.items() if key not in (_IMAGE, _ACCOUNT)},
    )
    stem = re.sub("[^a-z0-9]+", "-", splitext(basename(file))[0].lower())
    hint = {ACCOUNT_HINT: account} if account and not flags.service_account else {}
    metadata = _given(
        name=flags.name or stem.lstrip("-0123456789")[:40].rstrip("-") or "job",
        labels=dict(flags.label),
        annotations=hint | _annotations(flags),
    )
    spec, kind = _spec(file, flags), SCHEDULE if flags.schedule else APPLICATION
    if flags.schedule:
        timing = _given(schedule=flags.schedule, timeZone=flags.time_zone)
        spec = timing | {"concurrencyPolicy": "Forbid", "template": spec}
    return {"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata, "spec": spec}


def _annotations(flags: JobFlags) -> dict[str, str]:
    """A key with no prefix is one of Stoker's, so that a misspelt one gets a warning."""
    return {key if "/" in key else PREFIX + key: text for key, text in flags.annotation.items()}


def _spec(file: str, flags: JobFlags) -> Json:
    # The kubelet expands `$(NAME)` in a variable's value, and reads `$$` as `$`.
    env = [{"name": name, "value": text.replace("$", "$$")} for name, text in flags.env.items()]
    deps = _given(
        pyFiles=list(flags.py_files),
        files=list(flags.files),
        jars=list(flags.jars),
        archives=list(flags.archives),
        packages=list(flags.packages),
        excludePackages=list(flags.exclude_packages),
        repositories=list(flags.repositories),
    )
    retries = {"type": "OnFailure", "onFailureRetries": flags.retries} if flags.retries else None
    given = _given(
        type="Python" if resource_type(file) == "python" else "Scala",
        mainApplicationFile=file,
        mainClass=flags.main_class,
        sparkConf=dict(flags.conf),
        image=flags.image,
        arguments=list(flags.arguments),
        deps=deps,
        restartPolicy=retries,
    )
    return given | {
        "driver": _given(
            serviceAccount=flags.service_account,
            cores=flags.driver_cores,
            memory=flags.driver_memory,
            env=env,
        ),
        "executor": _given(
            instances=flags.num_executors,
            cores=flags.executor_cores,
            memory=flags.executor_memory,
            env=env,
        ),
    }


def _given(**fields: object) -> Json:
    return {field: value for field, value in fields.items() if value}


def spark_account(accounts: list[str]) -> str | None:
    """Guesses the drivers' service account: `spark`, or else the only one named `*-spark`."""
    from_chart = [name for name in accounts if name.endswith("-spark")]
    if USUAL_ACCOUNT in accounts:
        return USUAL_ACCOUNT
    return from_chart[0] if len(from_chart) == 1 else None
