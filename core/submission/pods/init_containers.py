"""Stoker's own init containers. Each adds to a copy of the previous one's properties file."""

from stoker.core.kube.kinds import Json
from stoker.core.submission.pods import ivy, secret_conf
from stoker.core.submission.pods.secret_conf import SecretProperty
from stoker.core.submission.spark.submit_arguments import Conf


def written_properties(conf: Conf, secrets: tuple[SecretProperty, ...], earlier: str = "") -> str:
    """The file that the last of them writes, for Spark to read; `earlier` if the pod needs none."""
    if secrets:
        return secret_conf.PROPERTIES
    return ivy.PROPERTIES if ivy.needs_folder(conf) else earlier


def with_init_containers(
    pod: Json, spark: str, conf: Conf, secrets: tuple[SecretProperty, ...], given: str
) -> Json:
    """The secrets are added last, because only their volume is kept in memory."""
    if ivy.needs_folder(conf):
        pod, given = ivy.with_ivy_folder(pod, spark, given), ivy.PROPERTIES
    return secret_conf.with_secret_conf(pod, spark, secrets, given) if secrets else pod
