"""The label keys and container names by which Stoker recognises its objects."""

APP_NAME = "sparkoperator.k8s.io/app-name"
SUBMISSION_ID = "sparkoperator.k8s.io/submission-id"
LAUNCHED = "sparkoperator.k8s.io/launched-by-spark-operator"
CONNECT_NAME = "sparkoperator.k8s.io/connect-name"
SCHEDULE_NAME = "sparkoperator.k8s.io/scheduled-app-name"
ROLE = "spark-role"
APP_SELECTOR = "spark-app-selector"
EXECUTOR_ID = "spark-exec-id"
QUEUE = "kueue.x-k8s.io/queue-name"

RENDERED = "stoker.dev/rendered"
"""On every pod that Stoker rendered, so that Kubeflow's webhook can be told to leave it alone."""

FINGERPRINT = "stoker.dev/fingerprint"
"""On a driver: the fingerprint of the spec it was made from."""

DRIVER = "driver"
EXECUTOR = "executor"
DRIVER_CONTAINER = "spark-kubernetes-driver"
EXECUTOR_CONTAINER = "spark-kubernetes-executor"
