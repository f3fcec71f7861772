"""The operator creates Ingresses only for the hosts that its flags allow."""

import json

from stoker.core.kube.kinds import APPLICATION, INGRESS
from tests.support.manifests import application
from tests.support.namespace import name_of, uid_of

API = {"servicePort": 8080, "ingressURLFormat": "api.example.com"}
LOGIN = {"servicePort": 8081, "ingressURLFormat": "login.example.com"}
ALLOW_API = "--allowed-ingress-hosts=api.example.com"


def test_deletion_leaves_nothing_behind(ns, start_operator):
    start_operator(ALLOW_API)
    ns.create(application(executor={"instances": 2}, driverIngressOptions=[API]))
    ns.until_ready()
    assert len(ns.objects()) == 8
    ns.delete(APPLICATION, "job")
    ns.until(lambda: not ns.objects())


def test_a_job_runs_without_a_refused_ingress_and_keeps_one_that_it_has(ns, start_operator):
    first = start_operator(ALLOW_API)
    ns.create(application(driverIngressOptions=[API, LOGIN]))
    ns.until_state("RUNNING")
    (kept,) = ns.list(INGRESS)
    assert name_of(kept) == "job-ing-8080"
    (warning,) = ns.until(lambda: ns.events(reason="SubmissionWarning"))
    assert '"login.example.com" is not allowed' in warning["message"]

    first.stop()
    start_operator()
    ns.create(application("later", driverIngressOptions=[API]))
    ns.until_state("RUNNING", "later")
    assert [uid_of(each) for each in ns.list(INGRESS)] == [uid_of(kept)]


def test_validate_and_render_know_the_flag(ns):
    def run(*arguments):
        return ns.stoker(*arguments, "-", input=json.dumps(application(driverIngressOptions=[API])))

    refused = run("validate")
    assert (refused.returncode, "--allowed-ingress-hosts" in refused.stderr) == (0, True)
    assert "kind: Ingress" not in run("render").stdout
    assert "kind: Ingress" in run("render", ALLOW_API).stdout
    bad = run("validate", "--allowed-ingress-hosts=https://api.example.com")
    assert (bad.returncode, "expected a host with no scheme" in bad.stderr) == (2, True)
