"""The custom resource definitions that Stoker serves."""

from stoker.core.api.connect import ConnectStatus
from stoker.core.api.connect_spec import ConnectSpec
from stoker.core.api.reserved_conf import RESERVED
from stoker.core.api.schedule import ScheduleSpec, ScheduleStatus
from stoker.core.api.schema import column, definition, schema_of
from stoker.core.api.spec import Spec
from stoker.core.api.status import Status
from stoker.core.kube.kinds import APPLICATION, CONNECT, SCHEDULE, Json


def crds() -> tuple[Json, ...]:
    """Every CRD, each a superset of Kubeflow's."""
    return _application(), _schedule(), _connect()


def application_spec_schema() -> Json:
    """The schema of a SparkApplication's spec, with the rules that CEL can state."""
    schema = schema_of(Spec)
    # On the map, not the spec, so that an old application with such a key can still be suspended.
    schema["properties"]["sparkConf"]["x-kubernetes-validations"] = [
        {"rule": f"!('{key}' in self)", "message": f"{key} is not allowed: {instead}"}
        for key, instead in RESERVED.items()
    ]
    return schema


def _status_schema(shape: type) -> Json:
    status = schema_of(shape)
    # Helm never upgrades a CRD, and a newer operator must not lose what it stores here.
    status["properties"]["stoker"]["x-kubernetes-preserve-unknown-fields"] = True
    return status


def _application() -> Json:
    return definition(
        APPLICATION,
        description="A Spark job: one driver pod and its executors.",
        short_names=("sparkapp",),
        spec=application_spec_schema(),
        status=_status_schema(Status),
        # Scripts cut Kubeflow's columns by position, so Stoker's own come after them.
        columns=(
            column("Suspend", "boolean", ".spec.suspend"),
            column("Status", "string", ".status.applicationState.state"),
            column("Attempts", "string", ".status.executionAttempts"),
            column("Start", "string", ".status.lastSubmissionAttemptTime"),
            column("Finish", "string", ".status.terminationTime"),
            column("Age", "date", ".metadata.creationTimestamp"),
            column("Executors", "integer", ".status.executors.running"),
            column("Pending", "integer", ".status.executors.pending"),
            column("Driver", "string", ".status.driverInfo.podName", wide=True),
            column("Message", "string", ".status.applicationState.errorMessage", wide=True),
        ),
    )


def _schedule() -> Json:
    spec = schema_of(ScheduleSpec)
    spec["properties"]["template"] = application_spec_schema()
    return definition(
        SCHEDULE,
        description="A SparkApplication that runs on a timetable.",
        short_names=("scheduledsparkapp",),
        spec=spec,
        status=_status_schema(ScheduleStatus),
        columns=(
            column("Schedule", "string", ".spec.schedule"),
            column("TimeZone", "string", ".spec.timeZone"),
            column("Suspend", "string", ".spec.suspend"),
            column("Last Run", "date", ".status.lastRun"),
            column("Last Run Name", "string", ".status.lastRunName"),
            column("Age", "date", ".metadata.creationTimestamp"),
            column("Next Run", "string", ".status.nextRun"),
            column("Message", "string", ".status.reason", wide=True),
        ),
    )


def _connect() -> Json:
    status = _status_schema(ConnectStatus)
    # Kubeflow's controller may write this, during a trial or on the way back.
    status["properties"]["conditions"]["items"]["properties"]["observedGeneration"] = schema_of(int)
    return definition(
        CONNECT,
        description="A Spark Connect server and its executors.",
        short_names=("sparkconn",),
        spec=schema_of(ConnectSpec),
        status=status,
        columns=(
            column("Age", "date", ".metadata.creationTimestamp"),
            column("Status", "string", ".status.state"),
            column("PodName", "string", ".status.server.podName"),
        ),
    )
