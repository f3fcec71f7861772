groups:
  - name: stoker
    rules:
      - alert: StokerDown
        expr: absent(stoker_leader)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Stoker replica is being scraped.
          description: Running jobs go on, but none is submitted, retried or cleaned up. Look at the operator's pods.
      - alert: StokerHasNoLeader
        expr: sum by (job) (stoker_leader) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Stoker replica holds the Lease.
          description: Another operator holds it, or the API server cannot be reached. Look at the Lease's holder and the logs.
      - alert: StokerApplicationWaitsTooLong
        # Each of these states waits only for the operator or for a deletion.
        expr: max by (job, state) (stoker_oldest_wait_seconds{state=~"SUCCEEDING|INVALIDATING|SUSPENDING|RESUMING|UNKNOWN"}) > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: An application has been {{ $labels.state }} for {{ $value | humanizeDuration }}.
          description: "`stoker explain NAME` says what it waits for, often a finalizer or a pod on a dead node."
      - alert: StokerRerunIsOverdue
        # The longest requeue backoff is an hour.
        expr: max by (job, state) (stoker_oldest_wait_seconds{state=~"PENDING_RERUN|FAILING|SUBMISSION_FAILED"}) > 4500
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: An application has been {{ $labels.state }} for {{ $value | humanizeDuration }}.
          description: "`stoker explain NAME` says what it waits for. Raise the threshold if retry intervals exceed an hour."
      - alert: StokerIsBehind
        expr: histogram_quantile(0.9, sum by (job, le) (rate(stoker_queue_wait_seconds_bucket{lane="fresh"}[5m]))) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Changes wait {{ $value | humanizeDuration }} for a decision.
          description: Look for CPU throttling, a low --kube-api-qps, or a slow API server.
      - alert: StokerApiRequestsFail
        # 404 and 409 are ordinary answers. Code 0 is no answer.
        expr: >-
          sum by (job) (rate(stoker_api_requests_total{code=~"0|401|429|5.."}[5m]))
          / sum by (job) (rate(stoker_api_requests_total[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of Stoker's API requests fail."
          description: The API server is down, overloaded or refusing Stoker's token. Stoker retries with backoff.
      - alert: StokerPassesFail
        expr: sum by (job, kind, result) (rate(stoker_passes_total{result=~"error|refused"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Decisions on a {{ $labels.kind }} keep ending as "{{ $labels.result }}".
          description: The logs name the object. "refused" is usually a missing permission or an admission policy; "error" is a bug.
      - alert: StokerWatchesFail
        expr: sum by (job, kind) (increase(stoker_watch_restarts_total{reason=~"error|silent"}[10m])) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Stoker's watch on {{ $labels.kind }} keeps breaking.
          description: Statuses may lag. Look at proxies and load balancers in front of the API server.
      - alert: StokerDoesNotServe
        expr: max by (job, kind, namespace, reason) (stoker_unserved) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Stoker does not serve {{ $labels.kind }} in namespace "{{ $labels.namespace }}" ({{ $labels.reason }}).
          description: Its log says why. Usually the namespace, its Role or a CRD is gone. It resumes by itself once that is back.
      - alert: StokerStepKeepsFailing
        expr: sum by (job, namespace, step, message) (stoker_failing_objects) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.step }} keeps failing in namespace {{ $labels.namespace }}: {{ $labels.message }}"
          description: "`stoker explain -n NAMESPACE` has the API server's whole message."
      - alert: StokerCannotWriteRecord
        expr: max by (job, namespace, reason) (stoker_record_failing) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Stoker cannot write the SparkRecord of namespace {{ $labels.namespace }} ({{ $labels.reason }}).
          description: Jobs go on, but usage and the history may lack deleted runs. The log says why. Usually the CRD or a permission is missing.
      - alert: StokerDefaultsAreInvalid
        expr: min by (job) (stoker_platform_defaults_valid) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The Spark defaults in --spark-conf-dir have a fault.
          description: The log names the file and the key. The last good defaults stay in use until the operator restarts.
  # These are for the jobs' owners. Route them by namespace.
  - name: stoker-jobs
    rules:
      # A scrape that gives its targets a namespace renames the job's to exported_namespace.
      - record: job_name:stoker_job_trouble:max
        expr: >-
          max by (kind, namespace, name, trouble, cause)
          (label_replace(stoker_job_trouble, "namespace", "$1", "exported_namespace", "(.+)"))
      - alert: SparkApplicationFailed
        expr: job_name:stoker_job_trouble:max{kind="SparkApplication", trouble="Failed"}
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.name }} has failed: {{ $labels.cause }}"
          description: "`stoker explain -n {{ $labels.namespace }} {{ $labels.name }}` has the error and the cure."
      - alert: SparkScheduleIsLate
        expr: job_name:stoker_job_trouble:max{kind="ScheduledSparkApplication", trouble="Late"}
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Schedule {{ $labels.namespace }}/{{ $labels.name }} is over five minutes late: {{ $labels.cause }}"
          description: "`stoker explain -n {{ $labels.namespace }} schedule/{{ $labels.name }}` says why."
      - alert: SparkScheduleHasNotSucceeded
        expr: job_name:stoker_job_trouble:max{kind="ScheduledSparkApplication", trouble=~"NotSucceeding|Failed"}
        labels: {severity: warning}
        annotations:
          summary: "Schedule {{ $labels.namespace }}/{{ $labels.name }} has not succeeded: {{ $labels.cause }}"
          description: "`stoker explain -n {{ $labels.namespace }} schedule/{{ $labels.name }}` says why."
      - alert: SparkJobIsCrashLooping
        expr: job_name:stoker_job_trouble:max{trouble="CrashLoop"}
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.name }} has failed three times in a row: {{ $labels.cause }}"
          description: "`stoker explain -n {{ $labels.namespace }} {{ $labels.kind }}/{{ $labels.name }}` says why."
      - alert: SparkExecutorsKeepDying
        expr: job_name:stoker_job_trouble:max{trouble="ExecutorsDying"}
        labels: {severity: warning}
        annotations:
          summary: "Executors of {{ $labels.namespace }}/{{ $labels.name }} keep dying: {{ $labels.cause }}"
          description: "`stoker explain -n {{ $labels.namespace }} {{ $labels.name }}` has the counts and the cure."
      - alert: SparkJobIsStalled
        expr: job_name:stoker_job_trouble:max{trouble="Stalled"}
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.name }} has stalled: {{ $labels.cause }}"
          description: "`stoker explain -n {{ $labels.namespace }} {{ $labels.name }}` says since when, and has the cure."
      - alert: SparkQueueIsNotMoving
        expr: >-
          max by (namespace) (label_replace(
          stoker_longest_run_wait_seconds > 3600 and stoker_since_last_admission_seconds > 3600,
          "namespace", "$1", "exported_namespace", "(.+)"))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A job in {{ $labels.namespace }} has waited {{ $value | humanizeDuration }}, and none was admitted for an hour."
          description: "`stoker list -n {{ $labels.namespace }}` says what is short and who holds it. Raise the thresholds if jobs run for hours."
      - alert: SparkJobTroublesAreUnlisted
        expr: max(stoker_job_troubles_unlisted) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} more jobs are in trouble than the alerts can name."
          description: "`stoker list -A --unhealthy` has them all."
