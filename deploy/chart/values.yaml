# Names follow the Kubeflow Spark Operator's chart, so its values file can be reused.

nameOverride: ""
fullnameOverride: ""
# Added to every object.
commonLabels: {}

# ClusterRoles that let the standard role `view` read applications, schedules and Connect servers,
# and let `edit` and `admin` also create, change and delete them. They grant no write to a status.
aggregatedRoles:
  # Unset, it is on only if the chart gives the operator a ClusterRole, so that a release with a
  # plain list of namespaces can be installed without cluster-wide rights.
  create: null

# The ConfigMap kubeflow-spark-public, which tells every signed-in user the version of Kubeflow's
# API that Stoker serves. While Kubeflow's release owns that ConfigMap, the chart leaves it alone.
publicConfigMap:
  create: false
  # Empty means the release's namespace.
  namespace: ""

# No image is published. Build deploy/Dockerfile, push it, and name it here.
image:
  registry: ""
  repository: stoker
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # A list of {name: ...}.
  pullSecrets: []

# Jobs that run `stoker prepare` before an install, an upgrade or an uninstall.
hook:
  # Remove Stoker's finalizer from driver pods on uninstall, and when an upgrade drops their
  # namespace. Unset, it is on whenever Helm talks to a cluster, and off under `helm template`.
  # Set it to true only for a tool that runs Helm's pre-delete hooks. See docs/guides/upgrade.md.
  releasePods: null
  # Apply this version's CRDs, which Helm never upgrades.
  upgradeCrd: false
  # Kubeflow's MutatingWebhookConfiguration, to keep off Stoker's pods while migrating.
  # Where the chart finds Kubeflow's Lease by itself, the default is that release's.
  kubeflowWebhook: ""
  # For the Jobs' pods.
  labels: {}
  annotations: {}
  # Empty means requests of 100m and 128Mi, and limits of 1 CPU and 256Mi.
  resources: {}
  # The first and the last default to the controller's.
  nodeSelector: {}
  affinity: {}
  tolerations: []

spark:
  # Namespaces whose applications are served. They must exist. With a plain list, the operator
  # gets Roles in them and nothing cluster-wide. An entry "" means all namespaces.
  jobNamespaces: [default]
  # Also serve namespaces with these labels, given as text such as "team in (a,b)", or as an object
  # with matchLabels and matchExpressions. Needs cluster-wide rights.
  jobNamespaceSelector: null
  # The account for drivers, made in each namespace that is listed by name.
  serviceAccount:
    create: true
    # Empty means <release>-spark.
    name: ""
    annotations: {}
    automountServiceAccountToken: true
  rbac:
    create: true
    annotations: {}
    # The values of spark.kubernetes.allocation.pods.allocator that jobs may use besides direct:
    # statefulset, deployment. The operator may then delete those kinds too.
    allocators: []
    # Let drivers resize their executors, as Spark's ExecutorResizePlugin does.
    resize: false

controller:
  # One leads; the others keep warm caches. Without leaderElection there is one at most.
  replicas: 2
  revisionHistoryLimit: 10
  leaderElection:
    enable: true
    leaseDuration: 15s
    renewDeadline: 10s
    retryPeriod: 2s
    # Empty means <release>-controller-lock in the release's namespace. Name Kubeflow's Lease
    # while migrating, so that the two operators never act at once.
    lockName: ""
    lockNamespace: ""

  workers: 32
  logLevel: info
  logEncoder: json
  # The most entries in status.executorState; 0 means no cap.
  maxTrackedExecutorPerApp: 1000
  # For applications that set no timeToLiveSeconds; 0 keeps them.
  defaultTimeToLiveSeconds: 0
  # For drivers and Connect servers that name no service account, such as stoker-spark. It must
  # exist in each job's namespace. Empty means the namespace's account `default`.
  defaultServiceAccount: ""
  # The index for stoker.dev/python-requirements. Empty leaves it to each image's pip. The Secret has
  # the keys username and password, and must exist in each job's namespace.
  pythonIndex:
    url: ""
    secret: ""
  # 0 leaves the limiting to the API server's priority and fairness.
  kubeAPIQPS: 0
  kubeAPIBurst: 30
  scheduledSparkApplicationTimestampPrecision: nanos
  # Let sparkConf name images and service accounts, as Kubeflow did before 2.5.2.
  allowImageAndAccountConf: false
  # The hosts that a manifest's driverIngressOptions and ingressTLS may name, each with an optional
  # path, such as "*.{{$appNamespace}}.example.com" or "api.example.com/{{$appNamespace}}".
  # A job that asks for another runs without that Ingress. See docs/guides/ingress-hosts.md.
  allowedIngressHosts: []
  # Annotations that a manifest may put on an Ingress, besides those that are known to be safe.
  # A key may end in *, as in "example.com/*".
  allowedIngressAnnotations: []
  # Any other flags of `stoker run`, such as --pods-ready-timeout=10m.
  extraArgs: []

  # spark-defaults.conf, log settings and pod templates for every job, mounted at
  # /etc/stoker/spark-conf. Give the files' text by name, or an existing ConfigMap.
  sparkConfDir:
    files: {}
    configMap: ""

  # Make a job wait until it fits in its namespace's quotas. Off, a full quota fails the submission.
  queue:
    enable: true
  # Read a failed driver's log to find the cause. Off, the operator may read no log.
  excerpts:
    enable: true
  # Read each running driver's REST API, for progress, stalls and waste. A NetworkPolicy of yours
  # must let the operator's pods reach the drivers' UI port, 4040 by default.
  collector:
    enable: true
  # Store a failed job's own message, redacted, in its status and events. Off, they hold only facts
  # such as the exception's type. The annotation stoker.dev/quote-errors overrides this for one job.
  quoteErrors: false
  uiService:
    enable: true
  uiIngress:
    enable: false
    # Such as "{{$appName}}.{{$appNamespace}}.spark.example.com". Without the namespace, two
    # tenants' jobs of one name get one URL.
    urlFormat: ""
    ingressClassName: ""
    tls: []
    annotations: {}
  # Give each web UI a Gateway API HTTPRoute at uiIngress.urlFormat, in place of an Ingress.
  uiHTTPRoute:
    enable: false
    # Such as [{name: web, namespace: gateways}]. Without a namespace, it is each job's own.
    parentRefs: []
  # Links for `stoker explain` and the dashboard, for earlier runs too. See docs/guides/spark-ui.md.
  links:
    # Such as "https://history.example.com/history/{{$appId}}/". Empty means historyServer's Service.
    historyUrlFormat: ""
    # Such as "https://logs.example.com/?pod={{$driverPod}}&from={{$startMillis}}&to={{$endMillis}}".
    logUrlFormat: ""
  batchScheduler:
    enable: false
    kubeSchedulerNames: []
    default: ""
  # Honour spec.driverPodDisruptionBudget.
  driverPodDisruptionBudget:
    enable: false

  serviceAccount:
    create: true
    # Empty means <release>-controller.
    name: ""
    annotations: {}
    automountServiceAccountToken: true
  rbac:
    create: true
    annotations: {}

  # The operator's own budget. It is left out with one replica, where it would block every drain.
  podDisruptionBudget:
    enable: true
    minAvailable: 1

  resources:
    requests:
      cpu: 100m
      memory: 256Mi
  podSecurityContext:
    runAsNonRoot: true
    seccompProfile:
      type: RuntimeDefault
  securityContext:
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities:
      drop: [ALL]

  deploymentAnnotations: {}
  labels: {}
  annotations: {}
  env: []
  envFrom: []
  volumes: []
  volumeMounts: []
  sidecars: []
  nodeSelector: {}
  affinity: {}
  tolerations: []
  priorityClassName: ""
  # Empty means that replicas prefer different nodes.
  topologySpreadConstraints: []

# Spark's own history server. It has a Service and no route, as it shows every tenant's jobs.
historyServer:
  enable: false
  # A Spark image, at least as new as the jobs' and with the connector that logDirectory needs.
  image: ""
  imagePullPolicy: IfNotPresent
  imagePullSecrets: []
  # A folder that exists, such as s3a://bucket/events, or the path at which claimName is mounted.
  logDirectory: ""
  # A ReadWriteMany claim for a logDirectory that is a path. The release's namespace and each
  # job's need one of this name, all on the same storage.
  claimName: ""
  # Have jobs write their event logs there by default, and mount claimName in their drivers.
  configureJobs: true
  # More properties, such as spark.history.fs.cleaner.enabled: "true".
  sparkConf: {}
  # It has no rights in the cluster. Annotate it for a cloud's workload identity.
  serviceAccount:
    create: true
    # Empty means <release>-history-server.
    name: ""
    annotations: {}
  # Empty means requests of 100m and 1536Mi. The heap is 1g, or SPARK_DAEMON_MEMORY in env.
  resources: {}
  # Empty means Pod Security "restricted", a read-only root, and the user 185 of Spark's images.
  # On OpenShift the chart names no user, and the cluster chooses one.
  podSecurityContext: {}
  securityContext: {}
  labels: {}
  annotations: {}
  env: []
  envFrom: []
  volumes: []
  volumeMounts: []
  sidecars: []
  nodeSelector: {}
  affinity: {}
  tolerations: []
  priorityClassName: ""

# `stoker ui --shared`, for use behind a sign-on. It has no rights: each call bears its caller's token.
dashboard:
  enable: false
  replicas: 1
  service:
    # The port that the Service's port 80 leads to. Name a sidecar's, to have callers pass it.
    targetPort: 8090
    annotations: {}
  # Any other flags of `stoker ui`.
  extraArgs: []
  # Empty means requests of 50m and 256Mi.
  resources: {}
  # Empty means Pod Security "restricted" and a read-only root.
  podSecurityContext: {}
  securityContext: {}
  labels: {}
  annotations: {}
  env: []
  envFrom: []
  volumes: []
  volumeMounts: []
  # Such as oauth2-proxy, with http://127.0.0.1:8090 as its upstream.
  sidecars: []
  nodeSelector: {}
  affinity: {}
  tolerations: []
  priorityClassName: ""

prometheus:
  metrics:
    enable: true
    port: 8080
    portName: metrics
    endpoint: /metrics
    # These four apply to the spark_* metrics only.
    prefix: ""
    labels: app_type
    jobSubmitLatencyBuckets: "0.5,1,2,4,8,16,32,64,128,256"
    jobStartLatencyBuckets: "30,60,90,120,150,180,210,240,270,300"
  # The next two need the Prometheus Operator's CRDs.
  podMonitor:
    create: false
    labels: {}
    jobLabel: ""
    podMetricsEndpoint:
      scheme: http
      interval: 15s
  prometheusRule:
    create: false
    labels: {}
  # A ConfigMap for Grafana's dashboard sidecar.
  grafanaDashboard:
    create: false
    labels:
      grafana_dashboard: "1"
