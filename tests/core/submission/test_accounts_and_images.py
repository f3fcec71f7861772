"""`--default-service-account`, `{{SPARK_VERSION}}`, and what else Kubeflow 2.6 renders anew."""

import pytest

from stoker.core.kube import labels
from tests.core.submission.rendering import bodies, plan, problems, properties
from tests.support.conversation import Job
from tests.support.spark_policies import under
from tests.support.tables import cases

ACCOUNT = "spark.kubernetes.authenticate.driver.serviceAccountName"
IMAGE = "spark.kubernetes.{}container.image"
VERSIONED = "spark:{{SPARK_VERSION}}"
HINT = "stoker.dev/service-account-hint"
HINTED = {"annotations": {HINT: "hint"}}
NAMED = {"spec": {"serviceAccountName": "named"}}
FILE = {"spark.kubernetes.driver.podTemplateFile": "pod.yaml"}


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({}, "flag"),
        ({"driver": {"serviceAccount": ""}, "executor": {"serviceAccount": "other"}}, "flag"),
        ({"driver": {"serviceAccount": "field"}}, "field"),
        ({"driver": {"template": {"spec": {"serviceAccountName": "template"}}}}, "template"),
        ({"sparkConf": {ACCOUNT: "conf"}}, "conf"),
    ],
)
def test_the_default_account_is_for_a_driver_that_names_none(spec, expected):
    platform = {"default_service_account": "flag", "image_and_account_conf": True}
    assert plan(platform=platform, **spec).driver["spec"]["serviceAccountName"] == expected


def test_the_default_account_beats_the_spark_defaults():
    platform = {"default_service_account": "flag", "defaults": {ACCOUNT: "defaults"}}
    assert plan(platform=platform).driver["spec"]["serviceAccountName"] == "flag"


@cases(
    ("platform", "spec"),
    {
        "the flag": ({"default_service_account": "named"}, {}),
        "the platform's properties": ({"defaults": {ACCOUNT: "named"}}, {}),
        "spark-defaults.conf": ({"conf_files": {"spark-defaults.conf": f"{ACCOUNT} named"}}, {}),
        "a template file": ({"defaults": FILE, "pod_templates": {"pod.yaml": NAMED}}, {}),
        "a template": ({}, {"driver": {"template": NAMED}}),
        "the field": ({}, {"driver": {"serviceAccount": "named"}}),
    },
)
def test_the_hint_yields_to_an_account_that_is_named_anywhere(platform, spec):
    assert plan(HINTED, platform, **spec).driver["spec"]["serviceAccountName"] == "named"


def test_the_hint_yields_to_a_policy_and_to_a_templates_older_field():
    job = under(Job(HINTED), driver={"serviceAccount": "named"}).submitted()
    assert job.get("job-driver")["spec"]["serviceAccountName"] == "named"
    older = {"template": {"spec": {"serviceAccount": "named"}}}
    assert plan(HINTED, driver=older).driver == plan(driver=older).driver


def test_otherwise_the_hint_names_the_account():
    platform = {"defaults": FILE, "pod_templates": {"pod.yaml": {"spec": {"hostname": "a"}}}}
    for made in (plan(HINTED), plan(HINTED, platform)):
        assert made.driver["spec"]["serviceAccountName"] == properties(made)[ACCOUNT] == "hint"
    assert plan({"annotations": {HINT: ""}}).driver == plan().driver
    [problem] = problems({"annotations": {HINT: "Big"}})
    assert problem.startswith(f"metadata.annotations[{HINT}]: must be a name")


def test_every_image_of_spark_gets_the_version():
    rendered = plan(
        image=VERSIONED,
        sparkVersion="4.0.4",
        executor={"image": VERSIONED + "-gpu"},
        sparkConf={"spark.other": VERSIONED},
    )
    conf = properties(rendered)
    images = [conf[IMAGE.format(role)] for role in ("", "driver.", "executor.")]
    assert images == ["spark:4.0.4", "spark:4.0.4", "spark:4.0.4-gpu"]
    assert rendered.driver["spec"]["containers"][0]["image"] == "spark:4.0.4"
    assert conf["spark.other"] == VERSIONED


def test_an_image_from_the_defaults_gets_the_version():
    platform = {"defaults": {IMAGE.format(""): VERSIONED}}
    rendered = plan(platform=platform, image=None, sparkVersion="3.5.1")
    assert rendered.driver["spec"]["containers"][0]["image"] == "spark:3.5.1"


@pytest.mark.parametrize("version", [None, "", "4.0 or so", "4" * 64])
def test_only_the_drivers_image_needs_a_version(version):
    assert problems(image=VERSIONED, sparkVersion=version) == [
        "spec.sparkVersion: must be a version such as 4.0.4, because the driver's image has "
        "{{SPARK_VERSION}}"
    ]
    rendered = plan(executor={"image": VERSIONED}, sparkVersion=version)
    assert properties(rendered)[IMAGE.format("executor.")] == VERSIONED


@pytest.mark.parametrize("role", ["driver", "executor"])
@pytest.mark.parametrize("field", ["sidecars", "initContainers"])
def test_another_containers_image_cannot_ask_for_the_version(role, field):
    containers = {field: [{"name": "other", "image": VERSIONED}]}
    assert problems(image=VERSIONED, sparkVersion="4.0.4", **{role: containers}) == [
        f"spec.{role}.{field}[0].image: needs the version itself, because {{{{SPARK_VERSION}}}} "
        "is replaced only in the Spark images of an application's driver and executors"
    ]


def test_a_driver_ingress_takes_the_operators_settings_and_not_the_web_uis():
    platform = {
        "allowed_ingress_hosts": ("*",),
        "allowed_ingress_annotations": ("*",),
        "ingress_annotations": {"of": "operator"},
    }
    ui = {"ingressAnnotations": {"of": "ui"}, "ingressTLS": [{"secretName": "ui"}]}
    own = {"ingressAnnotations": {"of": "entry"}, "ingressTLS": [{"secretName": "entry"}]}
    entries = [
        {"servicePort": 81, "ingressURLFormat": "a.example.com", "serviceLabels": {"a": "b"}},
        {"servicePort": 82, "ingressURLFormat": "b.example.com"} | own,
    ]
    rendered = plan(platform=platform, sparkUIOptions=ui, driverIngressOptions=entries)
    assert [
        (each["metadata"]["annotations"]["of"], "tls" in each["spec"])
        for each in bodies(rendered, "Ingress")
    ] == [("operator", False), ("entry", True)]
    assert [each.partition(":")[0] for each in rendered.warnings] == [
        "spec.driverIngressOptions[0].ingressAnnotations",
        "spec.driverIngressOptions[0].ingressTLS",
    ]
    _, *services = bodies(rendered, "Service")
    assert [each["metadata"]["labels"][labels.CREATED] for each in services] == ["true"] * 3


def test_a_config_map_may_be_mounted_twice_but_no_path_may_be_used_twice():
    twice = [{"name": "a.b", "path": "/one"}, {"name": "a.b", "path": "/two"}]
    volumes = plan(driver={"configMaps": twice}).driver["spec"]["volumes"]
    assert [each.get("configMap") for each in volumes].count({"name": "a.b"}) == 1
    clash = [{"name": "a", "path": "/etc/spark/conf"}]
    for role in ("driver", "executor"):
        [problem] = problems(sparkConfigMap="conf", **{role: {"configMaps": clash}})
        assert problem.startswith(f"spec.{role}") and "/etc/spark/conf" in problem
