"""The doctor blocks where a job would lose an Ingress, and says what to set."""

from stoker.core.api.platform import Platform
from tests.core.reports.doctor.clusters import kubeflow, lines, report, stoker, webhook
from tests.support.builders import application

ALIAS = "nginx.ingress.kubernetes.io/server-alias"
LOSES = "These jobs would run without an Ingress. To keep it, add "


def job(url="{{$appName}}.example.com", status=None, **more):
    ports = [{"servicePort": 80, "ingressURLFormat": url} | more]
    return application(status=status, driverIngressOptions=ports)


def test_it_blocks_and_the_values_that_it_prints_lift_the_block():
    jobs = (job(ingressAnnotations={ALIAS: "a.io"}),)
    whole = report(kubeflow(), webhook(), manifests=jobs)
    entry = "SparkApplication team/job: spec.driverIngressOptions[0]"
    assert lines(whole) == [
        f'blocks: {LOSES}"{ALIAS}" to controller.allowedIngressAnnotations '
        f"(--allowed-ingress-annotations): {entry}.ingressAnnotations",
        f'blocks: {LOSES}"{{{{$appName}}}}.example.com" to controller.allowedIngressHosts '
        f"(--allowed-ingress-hosts): {entry}.ingressURLFormat",
    ]
    values = whole["operators"][0]["values"]["controller"]
    hosts, keys = values["allowedIngressHosts"], values["allowedIngressAnnotations"]
    assert (hosts, keys) == (["{{$appName}}.example.com"], [ALIAS])

    given = Platform(allowed_ingress_hosts=tuple(hosts), allowed_ingress_annotations=tuple(keys))
    planned = report(kubeflow(), webhook(), manifests=jobs, fallback=given)
    assert (lines(planned), planned["operators"]) == ([], whole["operators"])
    ours = stoker(f"--allowed-ingress-hosts={hosts[0]}", f"--allowed-ingress-annotations={ALIAS}")
    assert lines(report(ours, kubeflow(), webhook(), manifests=jobs)) == []


def test_a_schedules_runs_count_too():
    spec = {"schedule": "@daily", "template": job()["spec"]}
    schedule = job() | {"kind": "ScheduledSparkApplication", "spec": spec}
    (line,) = lines(report(stoker(), manifests=(schedule,)))
    assert line.startswith(f'blocks: {LOSES}"{{{{$appName}}}}.example.com"')
    assert line.endswith("team/job: spec.template.driverIngressOptions[0].ingressURLFormat")


def test_a_job_that_has_failed_blocks_nothing():
    failed = job(status={"applicationState": {"state": "FAILED"}})
    (line,) = lines(report(stoker(), manifests=(failed,)))
    assert line.startswith(f"warns: {LOSES}")


def test_allowing_every_host_is_never_put_in_the_values():
    whole = report(kubeflow(), webhook(), manifests=(job("/no/host"),))
    assert "lets every job claim any host" in lines(whole, "blocks")[0]
    assert "allowedIngressHosts" not in whole["operators"][0]["values"]["controller"]


def test_a_ui_format_that_tenants_would_share_gets_a_warning():
    (line,) = lines(report(stoker("--ingress-url-format=a.io/{{$appName}}")))
    assert line.startswith("warns: Jobs in two namespaces can get the same web UI URL")
    assert lines(report(stoker("--ingress-url-format=a.io/{{$appNamespace}}/{{$appName}}"))) == []
