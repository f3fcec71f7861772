"""The operator's settings, parsed. Each field is the flag of that name; durations are seconds."""

from msgspec import Struct

from stoker.core.policy import Policy

Address = tuple[str, int]
"""A host and a port. An empty host means every interface."""


class Settings(Struct, frozen=True, kw_only=True):
    """What `stoker run` was told."""

    policy: Policy = Policy()
    spark_conf_dir: str = ""
    scheduled_spark_application_timestamp_precision: str = "nanos"

    kubeconfig: str | None = None
    context: str | None = None
    namespaces: tuple[str, ...] = ()
    namespace_selector: str = ""

    controller_threads: int = 32
    max_submissions_per_minute: float = 0
    workqueue_ratelimiter_max_delay: float = 60
    kube_api_qps: float = 0
    kube_api_burst: int = 30
    kube_api_timeout: float = 30
    watch_timeout: float = 60

    leader_election: bool = False
    leader_election_lock_name: str = "spark-operator-lock"
    leader_election_lock_namespace: str = "spark-operator"
    leader_election_lease_duration: float = 15
    leader_election_renew_deadline: float = 10
    leader_election_retry_period: float = 2

    health_probe_bind_address: Address | None = ("", 8081)
    enable_metrics: bool = False
    metrics_bind_address: Address | None = None
    metrics_endpoint: str = "/metrics"
    metrics_prefix: str = ""
    metrics_labels: tuple[str, ...] = ()
    metrics_job_submit_latency_buckets: tuple[float, ...] = (0.5, 1, 2, 4, 8, 16, 32, 64, 128, 256)
    metrics_job_start_latency_buckets: tuple[float, ...] = tuple(range(30, 301, 30))
    zap_log_level: str = "info"
    zap_encoder: str = "json"

    without_effect: tuple[str, ...] = ()
    """Kubeflow's flags that were given and mean nothing here."""
