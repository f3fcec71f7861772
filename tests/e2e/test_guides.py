"""The examples of the guides, taken from their text, with scripted pods in place of Spark.

tests/matrix/test_airflow.py and tests/node/test_kubeflow_sdk.py run the two clients' guides.
"""

import re
import sys

import pytest
import urllib3
import yaml

from stoker.core.kube.kinds import APPLICATION, CONFIG_MAP, SERVICE, SPARK_POLICY
from tests.e2e.test_doctor import DEPLOYMENT, LOCK, WEBHOOK, kubeflow  # noqa: F401
from tests.support import gitops, manual
from tests.support.builders import merged
from tests.support.chart import CHART, arguments, helm, render
from tests.support.manifests import SCRIPT, application
from tests.support.package_index import package_index, wheel


class Reader:
    """Follows a page in the test's namespace, which also stands for the chart's."""

    def __init__(self, ns, folder, page, language="console"):
        self.ns, self.folder = ns, folder
        self.steps = manual.commands(page, language)
        manual.save(page, folder)

    def script(self, file, path, script):
        """Has the pod at this path of the manifest play a script."""
        change = {"annotations": {SCRIPT: script}}
        for key in reversed(path.split(".")):
            change = {key: change}
        manifest = yaml.safe_load((self.folder / file).read_text())
        (self.folder / file).write_text(yaml.safe_dump(merged(manifest, change)))

    def run(self, start, code=0):
        """Runs the page's first command that begins so, and gives its output."""
        command, shown = next(step for step in self.steps if step[0].startswith(start))
        command = re.sub(
            r"(--namespace |-n |\{)(stoker|spark-operator|argocd|etl|default)\b",
            rf"\g<1>{self.ns.name}",
            command.replace("deploy/chart", str(CHART)),
        )
        if command.startswith("helm"):
            # The sandbox runs no Job or Deployment. test_release.py runs the hooks' commands.
            command = command.replace(" --wait", "") + " --no-hooks"
        if command.startswith("helm install"):
            command += " --skip-crds"
        done = manual.type_in(self.ns, self.folder, command, shown)
        assert done.returncode == code, f"{command}\n{done.stdout}"
        return done.stdout


@pytest.fixture
def read(ns, tmp_path):
    return lambda page, *language: Reader(ns, tmp_path, f"{page}.md", *language)


def container(ns, deployment="stoker-controller"):
    return ns.get(DEPLOYMENT, deployment)["spec"]["template"]["spec"]["containers"][0]


def values(page):
    return yaml.safe_load(manual.files(f"{page}.md")["values.yaml"])


def test_troubleshoot(read, operator):
    guide = read("guides/troubleshoot")
    guide.run("stoker submit", code=1)
    guide.run("stoker explain")


def test_queue(ns, read, operator):
    guide = read("guides/queue")
    guide.run("kubectl apply -f quota.yaml")
    ns.until(lambda: "0/4" in ns.kubectl("get", "quota").stdout)
    ns.create(application("first", executor={"instances": 2}))
    ns.until_ready("first")
    ns.create(application("second", executor={"instances": 2}))
    guide.run("stoker list")
    policy = manual.files("guides/queue.md")["policy.yaml"].replace(
        "namespace: sales", f"namespace: {ns.name}"
    )
    ns.kubectl("create", "--validate=strict", "-f", "-", input=policy, check=True)


def test_retry(ns, read, operator):
    guide = read("guides/retry")
    guide.script("orders.yaml", "spec.driver", "log started")
    guide.run("kubectl apply")
    first = ns.until_driver("orders")
    ns.play("orders-driver", "oom")
    ns.until_driver("orders", other_than=first)
    guide.run("stoker explain")


def test_right_size(ns, read, operator):
    guide = read("guides/right-size")
    guide.script("sales.yaml", "spec.template.driver", "log started")
    guide.run("kubectl apply")
    guide.run("stoker trigger")
    ns.until(lambda: any(each.get("status") for each in ns.list(APPLICATION)))
    guide.run("kubectl get")


def test_usage(ns, read, operator):
    guide = read("guides/usage")
    guide.script("load.yaml", "spec.driver", "exit 1")
    guide.run("kubectl apply")
    ns.until(lambda: not ns.list(APPLICATION))
    guide.run("stoker list")
    guide.run("stoker explain")
    assert re.search(r" load +1 +1 ", guide.run("stoker usage"))


def test_secrets(ns, read, operator):
    guide = read("guides/secrets")
    guide.script("shop.yaml", "spec.driver", "log started")
    guide.run("kubectl create")
    guide.run("kubectl apply")
    driver = ns.until_driver("shop")
    (init,) = driver["spec"]["initContainers"]
    sources = [each.get("valueFrom") for each in init["env"]]
    assert init["name"] == "stoker-secret-conf"
    assert {"secretKeyRef": {"name": "shop-login", "key": "password"}} in sources
    assert "hunter2" not in str([driver, ns.list(CONFIG_MAP)])


def test_python(ns, read, operator):
    guide = read("guides/python")
    guide.run("stoker submit")
    guide.run("kubectl create")
    with package_index(wheel("pyyaml", "6.0"), login="etl:hunter2") as (url, _):
        policy = guide.folder / "policy.yaml"
        policy.write_text(re.sub(r"https://\S+", url, policy.read_text()))
        guide.run("kubectl apply")
        ns.until(lambda: ns.get(SPARK_POLICY, "packages").get("status"))
        ns.stoker("submit", "main.py", "--image=scripted", cwd=guide.folder, check=True)
        ns.until_state("RUNNING", "main")
    assert re.search(r"^Packages +pyyaml==6.0$", ns.stoker("explain", "main").stdout, re.MULTILINE)


def test_schedule(read, operator):
    guide = read("guides/schedule")
    guide.script("nightly.yaml", "spec.template.driver", "exit 0")
    guide.run("kubectl apply")
    guide.run("stoker backfill")


def test_spark_connect(ns, read, operator):
    guide = read("guides/spark-connect")
    guide.script("adhoc.yaml", "spec.server.template.metadata", "log started")
    guide.run("kubectl apply")
    guide.run("kubectl wait")
    assert 15002 in [port["port"] for port in ns.get(SERVICE, "adhoc-server")["spec"]["ports"]]


def test_kueue(ns, read, operator):
    guide = read("guides/kueue")
    guide.script("queued.yaml", "spec.driver", "log started")
    guide.run("kubectl apply")
    ns.until(lambda: ns.get(APPLICATION, "queued")["spec"]["executor"].get("instances") == 1)
    assert ns.status("queued") == {}
    # Kueue admits it.
    ns.edit("queued", suspend=False)
    ns.until_state("RUNNING", "queued")


def test_gitops(ns, read, operator):
    guide = read("guides/gitops")
    gitops.copy_to(guide.folder)
    stock = {"metadata": {"name": "argocd-cm"}, "data": {"url": "kept"}}
    ns.create({"apiVersion": "v1", "kind": "ConfigMap"} | stock)
    guide.run("kubectl patch")
    settings = ns.get(CONFIG_MAP, "argocd-cm")["data"]
    assert settings["url"] == "kept"

    guide.script("report.yaml", "spec.driver", "exit 0")
    guide.run("kubectl apply")
    ns.until_state("COMPLETED", "report")
    (spark,) = ns.driver("report")["spec"]["containers"]
    assert spark["image"] == "spark:4.0.4-python3"
    assert ns.get(CONFIG_MAP, spark["envFrom"][0]["configMapRef"]["name"])["data"] == {"DAYS": "7"}
    assert gitops.health(ns.get(APPLICATION, "report"), settings)[0] == "Healthy"


def test_ingress_hosts(read):
    guide = read("guides/ingress-hosts")
    assert "api.etl.example.com" not in guide.run("stoker validate")
    flag, hosts = re.search(r"(--\S+) '(.+)'", guide.steps[0][0]).groups()
    assert f"{flag}={hosts}" in arguments(render(values("guides/ingress-hosts")))


def test_dashboard(cluster, ns):
    ((command, shown),) = manual.commands("guides/dashboard.md", "console")
    words = [sys.executable, "-m", "stoker.app", *command.split()[1:], "--no-open"]
    ui = cluster.spawn("guide-ui", words)
    try:
        ui.wait_until(lambda: manual.shows(shown, ui.output()))
        assert urllib3.request("GET", ui.output().split()[0], redirect=False).status < 400
    finally:
        ui.kill()
    shared = {
        each["kind"]: each["spec"]
        for each in render(values("guides/dashboard"))
        if each["metadata"]["name"] == "stoker-dashboard" and "spec" in each
    }
    assert shared["Service"]["ports"][0]["targetPort"] == 4180
    assert "sign-on" in [c["name"] for c in shared["Deployment"]["template"]["spec"]["containers"]]


def test_install_defaults_spark_ui_and_upgrade(ns, read):
    read("start/install", "sh").run("helm install")
    assert container(ns)["image"] == "registry.example.com/stoker:0.2.0"

    defaults = read("guides/defaults")
    for command in ("stoker render", "kubectl create", "helm upgrade", "stoker validate"):
        defaults.run(command)
    assert any(word.startswith("--spark-conf-dir=") for word in container(ns)["args"])

    read("guides/spark-ui").run("helm upgrade")
    flags = {word.partition("=")[0] for word in container(ns)["args"]}
    assert {"--ingress-url-format", "--history-url-format", "--log-url-format"} <= flags
    assert ns.get(SERVICE, "stoker-history-server")

    upgrade = read("guides/upgrade", "sh")
    for command in ("helm upgrade", "helm rollback", "helm uninstall", "stoker release -n"):
        upgrade.run(command)
    assert ns.get(DEPLOYMENT, "stoker-controller") is None


@pytest.mark.usefixtures("kubeflow")
def test_stokers_side_of_the_migration(ns, read):
    """Kubeflow's chart is not here, so its commands are not run."""
    guide = read("guides/migrate", "sh")
    # Other tests' operators may be in the cluster.
    guide.steps = [(c.replace("doctor", f"doctor -n {ns.name}"), out) for c, out in guide.steps]
    guide.run(f"stoker doctor -n {ns.name} -o values")
    guide.run("helm install stoker")
    try:
        assert f"--leader-election-lock-name={LOCK}" in container(ns)["args"]
        guide.run("helm upgrade stoker")
        assert ns.get(DEPLOYMENT, "stoker-controller")["spec"]["replicas"] == 0
        # The way back relies on this upgrade to keep Kubeflow's new webhook off Stoker's pods.
        hooks = yaml.safe_load_all(helm("get", "hooks", "stoker", env=ns.environment()))
        before_upgrade = [
            each["spec"]["template"]["spec"]["containers"][0]["args"]
            for each in hooks
            if each["kind"] == "Job"
            and "pre-upgrade" in each["metadata"]["annotations"]["helm.sh/hook"]
        ]
        assert any(f"--kubeflow-webhook={WEBHOOK}" in args for args in before_upgrade)
    finally:
        helm("uninstall", "stoker", "--no-hooks", env=ns.environment())


def test_kubectl_explain_describes_the_fields_that_the_manual_leaves_to_it(read):
    page = read("reference/manifest", "sh")
    assert "The CPU request" in page.run("kubectl explain sparkapplication")
    assert "Five cron fields" in page.run("kubectl explain scheduled")
    assert "Spark properties" in page.run("kubectl explain sparkconnect")
