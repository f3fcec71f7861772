"""Settings that cannot be honoured, because they need a JVM or the submitter's own files,
or because `spark-submit` itself refuses them.
"""

from collections.abc import Iterator, Mapping

from stoker.core.kube.problems import Problem
from stoker.core.submission.spark.settings import (
    COUNT,
    DRIVER,
    EXECUTOR,
    K8S,
    is_on,
    listed,
    mismatch,
)
from stoker.core.submission.spark.submit_arguments import Conf, SubmitArguments

KEYTAB = "spark.kerberos.keytab"
PRINCIPAL = "spark.kerberos.principal"
TOKEN_SECRET = K8S + "kerberos.tokenSecret.name"
TOKEN_KEY = K8S + "kerberos.tokenSecret.itemKey"

_AUTHENTICATE = K8S + "authenticate."
_CREDENTIAL_FILES = ("caCertFile", "clientKeyFile", "clientCertFile")
_REFUSED: Mapping[str, str] = {
    "spark.remote": "cannot be combined with a cluster; use a SparkConnect resource for a server",
    "spark.driver.bindAddress": "is always the driver pod's address; remove it",
    K8S + "kerberos.krb5.path": (
        "names one of the operator's own files; put krb5.conf in a ConfigMap and set "
        f"{K8S}kerberos.krb5.configMapName"
    ),
    _AUTHENTICATE + "driver.oauthToken": (
        "would be copied into a new Secret; use a service account, or mount your own Secret and "
        f"set {_AUTHENTICATE}driver.mounted.oauthTokenFile"
    ),
    **{
        f"{_AUTHENTICATE}driver.{name}": (
            "names one of the operator's own files; mount a Secret in the driver and set "
            f"{_AUTHENTICATE}driver.mounted.{name}"
        )
        for name in _CREDENTIAL_FILES
    },
    **{
        f"{_AUTHENTICATE}submission.{name}": (
            "cannot change how the operator signs in; remove it, and give the driver its rights "
            "through a service account"
        )
        for name in (*_CREDENTIAL_FILES, "oauthToken", "oauthTokenFile")
    },
}
_PAIRS = (
    (KEYTAB, PRINCIPAL),
    (PRINCIPAL, KEYTAB),
    (TOKEN_SECRET, TOKEN_KEY),
    (TOKEN_KEY, TOKEN_SECRET),
)


def unsupported_settings(submit: SubmitArguments, conf: Conf) -> Iterator[Problem]:
    """Each such setting, with what to do instead."""
    for key in sorted(conf.keys() & _REFUSED.keys()):
        yield Problem(key, _REFUSED[key])
    if listed(conf, DRIVER + "pod.featureSteps"):
        yield Problem(
            DRIVER + "pod.featureSteps",
            "needs a JVM in the operator; use spec.driver.template, or spec.batchScheduler for "
            "Volcano",
        )
    if not conf.get(DRIVER + "container.image", conf.get(K8S + "container.image")):
        yield Problem(K8S + "container.image", "is required, such as spark:4.0.1")
    if "spark.executor.instances" in conf and not is_on(conf, "spark.dynamicAllocation.enabled"):
        yield from mismatch("spark.executor.instances", conf["spark.executor.instances"], COUNT)
    for prefix, template in (DRIVER, submit.driver_template), (EXECUTOR, submit.executor_template):
        if template is None and prefix + "podTemplateFile" in conf:
            yield Problem(prefix + "podTemplateFile", "names a file that was not loaded")
    yield from _kerberos(submit, conf)


def _kerberos(submit: SubmitArguments, conf: Conf) -> Iterator[Problem]:
    if KEYTAB in conf and not conf[KEYTAB].startswith("local:"):
        yield Problem(
            KEYTAB,
            "needs a Kerberos login in the operator; mount the keytab from a Secret and name it "
            f"as local:///path/to/keytab, or set {TOKEN_SECRET}",
        )
    for given, needed in _PAIRS:
        if given in conf and needed not in conf:
            yield Problem(given, f"needs {needed} as well")
    if PRINCIPAL in conf and submit.proxy_user:
        yield Problem(PRINCIPAL, "cannot be combined with a proxy user; remove one of them")
