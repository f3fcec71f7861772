"""Describes the SparkConnect to the rest of Stoker."""

from stoker.core.api.installation import Right, rights_for_pods
from stoker.core.api.reports import Preview
from stoker.core.api.schema import column
from stoker.core.application.status.usage import usage_of_pods
from stoker.core.connect.diagnosis import logs_to_explain
from stoker.core.connect.idle import server_target
from stoker.core.connect.lifecycle import decide
from stoker.core.connect.reports import explain_server, server_log_source, server_trouble
from stoker.core.connect.resource import (
    FAILED,
    Connect,
    ConnectSpec,
    ConnectStatus,
    decode_connect,
    spec_of,
)
from stoker.core.connect.shell_syntax import shell_syntax
from stoker.core.connect.spark_policy import first_server
from stoker.core.kube import labels
from stoker.core.kube.kinds import CONNECT, POD, SERVICE
from stoker.core.subject_kind import SubjectKind

SERVERS = SubjectKind[Connect](
    kind=CONNECT,
    short_name="sparkconn",
    noun="server",
    title="Connect",
    description="A Spark Connect server and its executors.",
    spec=ConnectSpec,
    status=ConnectStatus,
    columns=(
        column("Age", "date", ".metadata.creationTimestamp"),
        column("Status", "string", ".status.state"),
        column("PodName", "string", ".status.server.podName"),
    ),
    decode=decode_connect,
    decide=decide,
    observes=(POD, SERVICE),
    label=labels.CONNECT_NAME,
    rights=lambda flags: rights_for_pods() + [Right("get", POD, "log")] * flags.excerpts,
    target=server_target,
    state=lambda connect: connect.status.state or "New",
    explain=explain_server,
    logs_to_explain=logs_to_explain,
    trouble=server_trouble,
    running_executors=lambda connect, observed: connect.status.executors.get("running", 0),
    # A server keeps no record of its usage, so only the pods that exist count.
    usage=lambda connect, seen, now: usage_of_pods(seen.pods, now) if seen.pods else None,
    preview=lambda connect, flags, now, policies: first_server(
        connect, policies, flags.platform
    ).map(
        lambda plan: Preview(
            (plan.config_map, plan.pod, plan.service),
            (*plan.warnings, *map(str, shell_syntax(spec_of(connect)))),
        )
    ),
    log_source=server_log_source,
    has_ended=lambda connect: connect.status.state == FAILED,
)
