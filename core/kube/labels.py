"""The label keys, container names and finalizer by which Stoker recognises its objects."""

APP_NAME = "sparkoperator.k8s.io/app-name"
SUBMISSION_ID = "sparkoperator.k8s.io/submission-id"
LAUNCHED = "sparkoperator.k8s.io/launched-by-spark-operator"
CREATED = "sparkoperator.k8s.io/created-by-spark-operator"
CONNECT_NAME = "sparkoperator.k8s.io/connect-name"
SCHEDULE_NAME = "sparkoperator.k8s.io/scheduled-app-name"
ROLE = "spark-role"
APP_SELECTOR = "spark-app-selector"
EXECUTOR_ID = "spark-exec-id"
KUEUE_PREFIX = "kueue.x-k8s.io/"

RENDERED = "stoker.dev/rendered"
"""On every pod that Stoker rendered, so that Kubeflow's webhook can be told to leave it alone."""

FINGERPRINT = "stoker.dev/fingerprint"
"""The fingerprint of the spec that an object was rendered from."""

RUN_TRACKING = "stoker.dev/run-tracking"
"""The finalizer that keeps a driver pod until the application's status records its run's end."""

RESTORE_NAME = "velero.io/restore-name"
"""Velero puts this label on every object that it restores."""

IDENTIFYING = frozenset(
    {APP_NAME, SUBMISSION_ID, LAUNCHED, CONNECT_NAME, ROLE, APP_SELECTOR, EXECUTOR_ID}
    | {RENDERED, FINGERPRINT}
)
"""No manifest may set these, or its pods could be missed, or taken for another application's."""

LONGEST_VALUE = 63

DRIVER = "driver"
EXECUTOR = "executor"
DRIVER_CONTAINER = "spark-kubernetes-driver"
EXECUTOR_CONTAINER = "spark-kubernetes-executor"
PYTHON_CONTAINER = "stoker-python"
"""The driver's init container that installs Python packages."""
