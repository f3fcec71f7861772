"""A submission and a run for tests to vary, and short ways to ask what became of them."""

from stoker.core.submission.run_ids import Run
from stoker.core.submission.spark.build import build
from stoker.core.submission.spark.submit_arguments import SubmitArguments

K8S = "spark.kubernetes."
DRIVER = "spark.kubernetes.driver."
EXECUTOR = "spark.kubernetes.executor."

TOKEN = "0123456789abcdef"
APP_ID = "spark-" + "ab" * 16
RUN = Run(1, "a9cbad58-e708-43de-8704-c74e0f78cecb", APP_ID, TOKEN, "v1-fingerprint")
CONFIG_MAP = f"spark-drv-{TOKEN}-conf-map"
JAR = "local:///opt/jobs/orders.jar"
SCRIPT = "local:///opt/jobs/orders.py"
CONF = {
    "spark.app.name": "orders",
    K8S + "namespace": "team",
    K8S + "container.image": "spark:4",
    DRIVER + "pod.name": "orders-driver",
}


def submission(conf=None, **fields):
    """A JVM application. A setting whose value is None is removed."""
    settings = {key: value for key, value in (CONF | (conf or {})).items() if value is not None}
    return SubmitArguments(
        conf=settings, **{"main_resource": JAR, "main_class": "a.Orders"} | fields
    )


def built(conf=None, **fields):
    return build(submission(conf, **fields), RUN).unwrap()


def problems(conf=None, **fields):
    return [str(problem) for problem in build(submission(conf, **fields), RUN).failure().problems]


def container(conf=None, **fields):
    return built(conf, **fields).pod["spec"]["containers"][-1]


def under(prefix, settings):
    return {prefix + key: value for key, value in settings.items()}
