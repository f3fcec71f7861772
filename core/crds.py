"""The custom resource definitions that Stoker serves."""

from stoker.core.kinds import APPLICATION, Json
from stoker.core.reserved_conf import RESERVED
from stoker.core.schema import column, definition, schema_of
from stoker.core.spec import Spec
from stoker.core.status import Status


def crds() -> tuple[Json, ...]:
    """Every CRD, each a superset of Kubeflow's."""
    return (_application(),)


def application_spec_schema() -> Json:
    """The schema of a SparkApplication's spec, with the rules that CEL can state."""
    schema = schema_of(Spec)
    # On the map, not the spec, so that an old application with such a key can still be suspended.
    schema["properties"]["sparkConf"]["x-kubernetes-validations"] = [
        {"rule": f"!('{key}' in self)", "message": f"{key} is not allowed: {instead}"}
        for key, instead in RESERVED.items()
    ]
    return schema


def _application() -> Json:
    status = schema_of(Status)
    # Helm never upgrades a CRD, and a newer operator must not lose what it stores here.
    status["properties"]["stoker"]["x-kubernetes-preserve-unknown-fields"] = True
    return definition(
        APPLICATION,
        description="A Spark job: one driver pod and its executors.",
        short_names=("sparkapp",),
        spec=application_spec_schema(),
        status=status,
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
