"""Renders a manifest into every object of one run. Start at `plan_run`.

Step 1 (`conf.py`) turns the fields into Spark properties. Step 2 (`spark/build.py`) does what
`spark-submit` does. Step 3 (`pods/overlay.py`) does what Kubeflow's webhook does.
"""

from collections.abc import Sequence

from msgspec.structs import replace
from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from stoker.core.api.application import Manifest
from stoker.core.api.limits import too_many_items, too_many_references, too_much_metadata
from stoker.core.api.platform import Platform
from stoker.core.api.spec import Spec
from stoker.core.kube import labels
from stoker.core.kube.kinds import APPLICATION, CLAIM, CONFIG_MAP, DISRUPTION_BUDGET, SERVICE, Json
from stoker.core.kube.objects import Meta, with_controller
from stoker.core.kube.problems import Invalid, Problem, first_problems, first_warnings
from stoker.core.kube.quantities import format_bytes
from stoker.core.kube.remembering import LARGEST_REMEMBERED, cached
from stoker.core.submission.checks import review
from stoker.core.submission.checks.check import name_problems, spec_problems
from stoker.core.submission.conf import conf_of, unversioned_image
from stoker.core.submission.failure_limit import NO_LIMIT, has_default_limit
from stoker.core.submission.ingress.exposure import exposures, ingress_warnings, proxy_conf
from stoker.core.submission.plan import Dependent, Plan, run_labels
from stoker.core.submission.pods import overlay, secret_conf
from stoker.core.submission.pods.executor_overrides import ExecutorOverrides, executor_overrides
from stoker.core.submission.pods.gang import gang_scheduler, pod_groups, task_groups, with_gang
from stoker.core.submission.pods.init_containers import with_init_containers, written_properties
from stoker.core.submission.pods.monitoring import with_monitoring
from stoker.core.submission.pods.read_only_root import with_writable_folders
from stoker.core.submission.python import environment as python
from stoker.core.submission.run_ids import Run, run_of
from stoker.core.submission.shapes import ReadSpec, read_spec
from stoker.core.submission.sizing import executors_requested_in, initial_executors, memory_limit
from stoker.core.submission.spark.build import build
from stoker.core.submission.spark.conf_files import DEFAULTS_FILE
from stoker.core.submission.spark.executors import (
    added_mounts,
    executor_probe,
    without_default_resize_policy,
)
from stoker.core.submission.spark.features import CONF_DIR, PROPERTIES_FILE, SHIPPED_DIR
from stoker.core.submission.spark.security import escalation_in
from stoker.core.submission.spark.settings import K8S, LABEL_VALUE, families
from stoker.core.submission.spark.submit_arguments import (
    USUAL_CONTAINER,
    Conf,
    DriverObjects,
    SubmitArguments,
    split_containers,
)

_IDENTIFYING = {
    f"{K8S}{role}.label.{key}" for role in USUAL_CONTAINER for key in labels.IDENTIFYING
}


def plan_run(manifest: Manifest, run: Run, platform: Platform) -> Result[Plan, Invalid]:
    """The objects of this run, or everything that is wrong with the manifest."""
    pairs = (*manifest.labels, *manifest.annotations)
    size = len(manifest.spec) + sum([len(key) + len(value) for key, value in pairs])
    return (_remembered if size <= LARGEST_REMEMBERED else _rendered)(manifest, run, platform)


def _rendered(manifest: Manifest, run: Run, platform: Platform) -> Result[Plan, Invalid]:
    return read_spec(manifest).bind(lambda read: _checked(manifest, run, platform, read))


# A submission takes three decisions, and each needs the plan.
_remembered = cached(_rendered, most=32)


def plan_in_quota(manifest: Manifest, run: Run, platform: Platform, plan: Plan) -> Plan:
    """The run's `plan`, changed so that its driver outlives the executors that a quota refuses."""
    if not has_default_limit(plan.submit.conf):
        return plan
    return plan_run(manifest, replace(run, limits_failures=True), platform).value_or(plan)


def validate(manifest: Manifest, platform: Platform) -> tuple[Problem, ...]:
    plan = plan_run(manifest, run_of(manifest.uid, 1, ""), platform)
    return () if is_successful(plan) else plan.failure().problems


def _checked(
    manifest: Manifest, run: Run, platform: Platform, read: ReadSpec
) -> Result[Plan, Invalid]:
    spec = read.spec
    if excess := (
        *too_much_metadata(manifest.labels, dict(manifest.annotations)),
        *too_many_references(spec.executor.env),
    ):
        return Failure(Invalid(excess))
    problems = tuple(spec_problems(manifest, spec, platform))
    if any(name_problems("", manifest.name)):
        # The bad name is reported once. Replace it, or every label and name derived from it would
        # be reported too.
        manifest = replace(manifest, name="a")
    plan = _planned(manifest, run, platform, read, fields_valid=not problems)
    if not is_successful(plan):
        named = {each.path for each in problems}
        found = review.in_manifest(plan.failure().problems, manifest, spec, platform)
        problems += tuple(each for each in found if each.path not in named)
    return Failure(first_problems(dict.fromkeys(problems))) if problems else plan


def _planned(
    manifest: Manifest,
    run: Run,
    platform: Platform,
    read: ReadSpec,
    fields_valid: bool,
    yunikorn: Sequence[Json] = (),
) -> Result[Plan, Invalid]:
    """Renders the run. Pods are checked only if `fields_valid`, to report no problem twice.

    YuniKorn's task groups describe the rendered pods, and are a property of the driver too. So a
    run for YuniKorn is rendered twice, the second time with its task groups in `yunikorn`.
    """
    given = read.spec
    spec, monitoring = with_monitoring(manifest, run, platform, given)
    conf = conf_of(manifest, spec, platform)
    if problems := (*too_many_items(conf), *unversioned_image(conf)):
        return Failure(Invalid(problems))
    if scheduler := gang_scheduler(spec, platform):
        spec = with_gang(manifest, platform, spec, yunikorn)
        conf = conf_of(manifest, spec, platform)
    overrides = executor_overrides(spec, conf, platform)
    packages = python.environment_of(spec, conf, dict(manifest.annotations), platform)

    def completed(plan: Plan) -> Result[Plan, Invalid]:
        executor = executor_probe(plan.submit)
        found = review.whole_pod_problems(given, plan.submit.conf, run, plan.driver, executor)
        if fields_valid and (faults := first_problems(found)).problems:
            return Failure(faults)
        driver = _with_init_containers(manifest, spec, plan, packages)
        pods = (1, driver), (initial_executors(conf), executor)
        if scheduler == "yunikorn" and not yunikorn:
            described = task_groups(given, plan.submit, pods)
            return _planned(manifest, run, platform, read, fields_valid, described)
        groups = pod_groups(manifest, run, platform, given, pods)
        changed = (key for key, _ in conf.items() ^ overrides.conf.items())
        warnings = (
            *ingress_warnings(manifest, run, platform, given),
            *review.warnings_for(manifest, platform, given, plan.submit),
            *overrides.warnings,
            *python.python_warnings(given, dict(manifest.annotations), platform),
        )
        return Success(
            replace(
                plan,
                driver=driver,
                dependents=(*plan.dependents, *monitoring, *groups),
                warnings=(*read.warnings, *first_warnings(warnings)),
                overridden=frozenset(changed),
                has_gang=bool(scheduler),
                limits_failures=run.limits_failures,
            )
        )

    return Result.do(
        plan
        for submit in _submit_arguments(manifest, run, platform, spec, overrides, packages)
        for objects in _built(submit, run, spec)
        for plan in completed(_plan(manifest, run, platform, spec, submit, objects))
    )


def _submit_arguments(
    manifest: Manifest,
    run: Run,
    platform: Platform,
    spec: Spec,
    overrides: ExecutorOverrides,
    packages: python.Environment | None,
) -> Result[SubmitArguments, Invalid]:
    conf, secrets = overrides.conf, secret_conf.secret_properties(dict(manifest.annotations))

    def with_templates(driver: Json, executor: Json) -> SubmitArguments:
        submit = SubmitArguments(
            conf=_identified(manifest, run, platform, conf, driver, executor)
            | secret_conf.redaction(conf, secrets)
            | (NO_LIMIT if run.limits_failures else {})
            | (python.dependency_conf(packages, conf) if packages else {}),
            main_resource=python.main_file(packages, spec.main_application_file),
            main_class=spec.main_class,
            arguments=spec.arguments,
            proxy_user=spec.proxy_user,
            driver_template=driver,
            # The conf already has the defaults, except those that an override removed.
            conf_files={k: v for k, v in platform.conf_files.items() if k != DEFAULTS_FILE},
            environment=platform.environment,
            hadoop_files=platform.hadoop_files,
            properties_file=written_properties(
                conf, secrets, python.PROPERTIES if packages else ""
            ),
            late_conf=overrides.late_conf,
            executors_hadoop_conf=not overrides.own_hadoop_conf,
        )
        template = _executor_template(manifest, spec, submit, executor, overrides.env)
        if _gets_files(spec, packages):
            template |= {"spec": _with_executors_folders(submit, template["spec"])}
        return replace(submit, executor_template=template)

    return Result.do(
        with_templates(driver, executor)
        for driver in overlay.template_for("driver", spec, conf, platform)
        for executor in overlay.template_for("executor", spec, conf, platform)
    )


def _gets_files(spec: Spec, packages: python.Environment | None) -> bool:
    """Whether Stoker brings the job files, which Spark must be able to copy and unpack."""
    return bool(packages) or any(each.path == SHIPPED_DIR for each in spec.driver.config_maps)


def _with_executors_folders(submit: SubmitArguments, pod: Json) -> Json:
    name = submit.conf[K8S + "executor.podTemplateContainerName"]
    own = split_containers(pod, name)[0].get("volumeMounts", [])
    return with_writable_folders(pod, name, added_mounts(submit, families(submit.conf), own))


def _with_init_containers(
    manifest: Manifest, spec: Spec, plan: Plan, packages: python.Environment | None
) -> Json:
    secrets = secret_conf.secret_properties(dict(manifest.annotations))
    spark = plan.submit.conf[K8S + "driver.podTemplateContainerName"]
    pod, given = plan.driver, f"{CONF_DIR}/{PROPERTIES_FILE}"
    if _gets_files(spec, packages):
        pod = pod | {"spec": with_writable_folders(pod["spec"], spark)}
    if packages:
        pod = python.with_installer(pod, spark, packages, plan.submit, given)
        given = python.PROPERTIES
    return with_init_containers(pod, spark, plan.submit.conf, secrets, given)


def _identified(
    manifest: Manifest, run: Run, platform: Platform, conf: Conf, driver: Json, executor: Json
) -> dict[str, str]:
    """The conf, with the master, names and tracking labels that a manifest cannot override."""
    result = {
        **proxy_conf(manifest, run, platform),
        **{key: value for key, value in conf.items() if key not in _IDENTIFYING},
        "spark.master": platform.master,
        "spark.app.name": manifest.name,
        K8S + "namespace": manifest.namespace,
    }
    own_labels = run_labels(manifest, run) | {labels.LAUNCHED: "true"}
    for role, template in (("driver", driver), ("executor", executor)):
        result[f"{K8S}{role}.podTemplateContainerName"] = overlay.container_name(template)
        result |= {f"{K8S}{role}.label.{key}": value for key, value in own_labels.items()}
    return result


def _executor_template(
    manifest: Manifest, spec: Spec, submit: SubmitArguments, template: Json, env: list[Json]
) -> Json:
    # The driver owns its executors. The application is a second owner, so that they are still
    # garbage-collected with it if the driver is orphaned.
    owner = {
        "apiVersion": APPLICATION.api_version,
        "kind": APPLICATION.kind,
        "name": manifest.name,
        "uid": manifest.uid,
    }
    metadata = template["metadata"] | ({"ownerReferences": [owner]} if manifest.uid else {})
    if spec.executor.sidecars:
        default = {overlay.DEFAULT_CONTAINER: overlay.container_name(template)}
        metadata["annotations"] = default | metadata.get("annotations", {})
    pod = without_default_resize_policy(template["spec"], overlay.container_name(template))
    pod = overlay.overlaid(pod, spec, spec.executor, env, escalation_in(submit.conf, "executor"))
    if "volumes" in pod:
        spark, _ = split_containers(pod, overlay.container_name(template))
        added = added_mounts(submit, families(submit.conf), spark.get("volumeMounts", []))
        pod = overlay.without_sparks_own(pod, spark, added)
    return {"metadata": metadata, "spec": pod}


def _built(submit: SubmitArguments, run: Run, spec: Spec) -> Result[DriverObjects, Invalid]:
    objects = build(submit, run)
    problems = () if is_successful(objects) else objects.failure().problems
    problems += tuple(review.limits_below_requests(submit, spec))
    return Failure(Invalid(problems)) if problems else objects


def _plan(
    manifest: Manifest,
    run: Run,
    platform: Platform,
    spec: Spec,
    submit: SubmitArguments,
    objects: DriverObjects,
) -> Plan:
    known = spec.spark_version and LABEL_VALUE.accepts(spec.spark_version)
    version = {"spark-version": spec.spark_version} if known else {}
    own_labels = version | {labels.FINGERPRINT: run.fingerprint}
    driver = _driver(manifest, spec, submit.conf, objects.pod, own_labels)
    selector = {"selector": objects.service["spec"]["selector"] | version}
    service = objects.service | {"spec": objects.service["spec"] | selector}
    owned = [
        (CONFIG_MAP, objects.config_map),
        *([(CONFIG_MAP, objects.hadoop_config_map)] if objects.hadoop_config_map else ()),
        (SERVICE, service),
        *((CLAIM, claim) for claim in objects.claims),
    ]
    ui, exposed = exposures(manifest, run, platform, spec, submit.conf)
    budgeted = spec.driver_pod_disruption_budget and platform.driver_pdb
    names = {role: submit.conf[f"{K8S}{role}.podTemplateContainerName"] for role in USUAL_CONTAINER}
    unusual = {f"{r}_container": name for r, name in names.items() if name != USUAL_CONTAINER[r]}
    return Plan(
        driver=driver,
        dependents=(
            *(Dependent(kind=kind, body=body, owned_by_driver=True) for kind, body in owned),
            *(
                Dependent(kind=CLAIM, body=body, first=True, shared=True)
                for body in objects.named_claims
            ),
            *exposed,
            *([_disruption_budget(manifest, driver)] if budgeted else ()),
        ),
        requested=replace(executors_requested_in(submit.conf, spec), **unusual),
        submit=submit,
        ui=ui,
    )


def _driver(manifest: Manifest, spec: Spec, conf: Conf, pod: Json, own_labels: Conf) -> Json:
    *others, container = pod["spec"]["containers"]
    if limit := memory_limit(conf, spec, "driver"):
        container = overlay.with_limit(container, "memory", format_bytes(limit))
    pod_spec = pod["spec"] | {"containers": [*others, container]}
    env = overlay.added_env(spec, spec.driver)
    body = pod | {
        "metadata": pod["metadata"] | {"labels": pod["metadata"]["labels"] | own_labels},
        "spec": overlay.overlaid(pod_spec, spec, spec.driver, env, escalation_in(conf, "driver")),
    }
    return with_controller(body, APPLICATION, Meta(name=manifest.name, uid=manifest.uid))


def _disruption_budget(manifest: Manifest, driver: Json) -> Dependent:
    selector = {labels.APP_NAME: manifest.name, labels.ROLE: labels.DRIVER}
    body = {
        "apiVersion": DISRUPTION_BUDGET.api_version,
        "kind": DISRUPTION_BUDGET.kind,
        "metadata": {
            "name": driver["metadata"]["name"],
            "namespace": manifest.namespace,
            "labels": {labels.LAUNCHED: "true", labels.APP_NAME: manifest.name},
        },
        "spec": {"minAvailable": 1, "selector": {"matchLabels": selector}},
    }
    return Dependent(
        kind=DISRUPTION_BUDGET, body=body, owned_by_driver=True, optional=True, transient=True
    )
