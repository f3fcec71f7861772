# Every optional part of the chart, with awkward text and some of Kubeflow's own values.
commonLabels: {team: data, app.kubernetes.io/name: other}
image: {registry: registry.example.com, tag: "1", pullSecrets: [{name: pull}]}
webhook: {enable: true}
spark:
  jobNamespaces: [default]
  jobNamespaceSelector: team in (a,b)
controller:
  featureGates: [{name: PartialRestart, enabled: false}]
  defaultTimeToLiveSeconds: 31536000
  pythonIndex: {url: https://packages.example.com/simple, secret: packages}
  kubeAPIQPS: 20.5
  extraArgs: [--pods-ready-timeout=10m]
  uiIngress:
    enable: true
    urlFormat: "{{$appName}}.example.com"
    ingressClassName: nginx
    tls: [{hosts: ["*.example.com"], secretName: tls}]
    annotations: {example.com/rewrite: '/$(1) "x": #y'}
  allowedIngressHosts: ["*.{{ $appNamespace }}.example.com", api.example.com/v1]
  allowedIngressAnnotations: ["example.com/*"]
  links: {logUrlFormat: 'https://logs.example.com/?q={"pod":"{{$driverPod}}"}'}
  batchScheduler: {enable: true, kubeSchedulerNames: [a, b], default: volcano}
  driverPodDisruptionBudget: {enable: true}
  podDisruptionBudget: {minAvailable: 50%}
  deploymentAnnotations: {a: b}
  labels: {app.kubernetes.io/instance: other}
  annotations: {a: b}
  env: [{name: TZ, value: UTC}]
  envFrom: [{configMapRef: {name: settings}}]
  volumes: [{name: tmp, emptyDir: {}}]
  volumeMounts: [{name: tmp, mountPath: /tmp}]
  sidecars:
    - name: agent
      image: agent
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
  hostUsers: false
  nodeSelector: {pool: system}
  tolerations: [{operator: Exists}]
  priorityClassName: system-cluster-critical
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]
prometheus:
  metrics: {port: 9090, endpoint: /stats, prefix: acme_}
  podMonitor: {create: true, labels: {release: prometheus}}
  prometheusRule: {create: true}
  grafanaDashboard: {create: true}
