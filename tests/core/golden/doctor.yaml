production:
  blocked: false
  operators:
  - program: Kubeflow
    deployment: spark-operator/kf-controller
    version: 2.5.2
    replicas: 2
    namespaces: [chosen, etl, ml, team]
    lease: spark-operator/lock
    leaseHolder: kf-controller-abc
    values:
      controller:
        allowImageAndAccountConf: true
        batchScheduler:
          default: yunikorn
          enable: true
          kubeSchedulerNames: [one, two]
        driverPodDisruptionBudget: {enable: true}
        env:
        - {name: HADOOP_CONF_DIR, value: /hadoop}
        - name: PYSPARK_PYTHON
          valueFrom:
            configMapKeyRef: {}
        - {name: TZ, value: UTC}
        leaderElection: {lockName: lock, lockNamespace: spark-operator}
        logEncoder: console
        logLevel: debug
        maxTrackedExecutorPerApp: 0
        nodeSelector: {pool: system}
        uiIngress:
          annotations: {a: b=c}
          enable: true
          ingressClassName: nginx
          tls:
          - {secretName: tls}
          urlFormat: '{{$appName}}.example.com'
        uiService: {enable: false}
        volumeMounts:
        - {name: defaults, mountPath: /opt/spark/conf/}
        - {name: one, mountPath: /opt/spark/conf/log4j2.properties, subPath: log}
        - {name: hadoop, mountPath: /hadoop}
        - {name: keys, mountPath: /hadoop/keys, subPath: keys}
        volumes:
        - name: defaults
          configMap: {name: defaults}
        - name: one
          configMap: {name: files}
        - name: hadoop
          projected:
            sources:
            - configMap:
                name: files
                items:
                - {key: core, path: core-site.xml}
                - {key: absent, path: absent}
        - name: keys
          secret: {secretName: keys}
      hook: {kubeflowWebhook: renamed, upgradeCrd: true}
      image:
        pullSecrets:
        - {name: pull}
      prometheus:
        metrics: {enable: true, labels: 'app_type,team', port: 9090}
      spark:
        jobNamespaceSelector: spark=true
        jobNamespaces: [team, ml, etl]
        serviceAccount: {create: false, name: kf-spark}
  checked: {SparkApplication: 1}
  compared: 0
  findings:
  - level: warns
    cause: Defaults in a volume that is no ConfigMap were not read
    cases:
    - {object: Deployment spark-operator/kf-controller, detail: /hadoop}
  - level: warns
    cause: Jobs in two namespaces can get the same web UI URL. Give {{$appNamespace}} a label or a path segment of its own in controller.uiIngress.urlFormat
    cases:
    - {object: Deployment spark-operator/kf-controller, detail: '{{$appName}}.example.com'}
  - level: warns
    cause: Kubeflow's feature gate PartialRestart has no equivalent
    cases:
    - {object: Deployment spark-operator/kf-controller}
  - level: warns
    cause: Kubeflow's flag --pprof-bind-address has no equivalent
    cases:
    - {object: Deployment spark-operator/kf-controller}
  - level: warns
    cause: Manifests name images or accounts in sparkConf, so the values allow that
    cases:
    - {object: Deployment spark-operator/kf-controller, detail: controller.allowImageAndAccountConf}
  - level: warns
    cause: 'The jobs'' account goes with Kubeflow''s release. To keep it, add helm.sh/resource-policy: keep to spark.serviceAccount.annotations there'
    cases:
    - {object: ServiceAccount team/kf-spark}
  - level: warns
    cause: 'The webhook''s quota check has no equivalent: a job over quota says so instead'
    cases:
    - {object: Deployment spark-operator/kf-webhook}
  - level: warns
    cause: Variables from a ConfigMap or a Secret were not read; any of HADOOP_CONF_DIR, HADOOP_USER_NAME, PYSPARK_DRIVER_PYTHON, PYSPARK_PYTHON, SPARK_CONF_DIR,
      SPARK_LOCAL_DIRS, SPARK_USER among them reaches jobs
    cases:
    - {object: Deployment spark-operator/kf-controller}
  - level: note
    cause: The values refer to these objects, so install Stoker in their namespace or copy them
    cases:
    - {object: Deployment spark-operator/kf-controller, detail: 'spark-operator/defaults, spark-operator/files, spark-operator/keys, spark-operator/pull'}
  - level: note
    cause: These variables reach no job, and are left out
    cases:
    - {object: Deployment spark-operator/kf-controller, detail: JAVA_TOOL_OPTIONS}
  unseen: [list pods across the cluster]
bare:
  blocked: false
  operators:
  - program: Kubeflow
    deployment: spark-operator/kf-controller
    version: 2.5.2
    replicas: 1
    namespaces: null
    lease: ''
    leaseHolder: ''
    values:
      controller:
        batchScheduler: {enable: false}
        driverPodDisruptionBudget: {enable: false}
        uiService: {enable: true}
      hook: {kubeflowWebhook: kf-webhook, upgradeCrd: true}
      prometheus:
        metrics: {enable: false}
      spark:
        jobNamespaces: ['']
  checked: {}
  compared: 0
  findings:
  - level: warns
    cause: Kubeflow holds no Lease to share, so stop it before Stoker starts
    cases:
    - {object: Deployment spark-operator/kf-controller}
  - level: warns
    cause: Kubeflow runs with no webhook, so volumes, env and the like begin to take effect
    cases: []
  unseen: []
platform:
  master: k8s://https://kubernetes.default.svc:443
  conf_files: {spark-defaults.conf: spark.a b, a.pod: '', log4j2.properties: status = warn}
  pod_templates:
    from:
      files: [spark-defaults.conf, a.pod, log4j2.properties]
  conf_dir: /opt/spark/conf
  defaults: {}
  environment: {HADOOP_CONF_DIR: /hadoop}
  hadoop_files: {core-site.xml: <configuration/>}
  image_and_account_conf: false
  default_service_account: ''
  python_index: ''
  python_index_secret: ''
  ui_service: false
  ingress_url_format: '{{$appName}}.example.com'
  ingress_class_name: nginx
  ingress_tls:
  - {secretName: tls}
  ingress_annotations: {a: b=c}
  allowed_ingress_hosts: []
  allowed_ingress_annotations: []
  http_route_parents: []
  driver_pdb: true
  batch_scheduler: true
  default_batch_scheduler: yunikorn
  kube_scheduler_names: [one, two]
install:
- ['blocks: No replica of Stoker is ready; its pods or logs say why: Deployment spark-operator/ours']
- ['blocks: The CRDs are not Stoker''s; upgrade the chart with hook.upgradeCrd=true: Deployment spark-operator/ours']
- ['warns: The CRDs are an earlier release''s, and let typos through; upgrade the chart with hook.upgradeCrd=true: Deployment spark-operator/ours']
- ['blocks: Kubeflow''s webhook would add every volume to Stoker''s pods a second time: Deployment spark-operator/ours: upgrade the chart with hook.kubeflowWebhook=kf-webhook']
manifests:
- level: blocks
  cause: "Refused: spec.driver.memory: must be a size of at least 1m, such as 512m or 2g, not \u2026"
  cases:
  - {object: SparkApplication team/a, detail: 'spec.driver.memory: must be a size of at least 1m, such as 512m or 2g, not ''1 gig'''}
  - {object: ScheduledSparkApplication team/daily, detail: 'spec.template.driver.memory: must be a size of at least 1m, such as 512m or 2g, not ''2 gigs'''}
- level: blocks
  cause: 'Refused: spec.mode: client would run the driver in the operator; use cluster'
  cases:
  - {object: SparkApplication team/b}
- level: blocks
  cause: "Refused: spec.sparkVersion: must be at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end, not \u2026"
  cases:
  - {object: SparkConnect team/sc, detail: 'spec.sparkVersion: must be at most 63 letters, digits, ''-'', ''_'' and ''.'', with a letter or digit at each
      end, not ''4 or so'''}
- level: warns
  cause: No operator serves the namespace
  cases:
  - {object: SparkApplication elsewhere/away}
- level: warns
  cause: 'Refused: spec.mode: client would run the driver in the operator; use cluster'
  cases:
  - {object: SparkApplication team/over}
- level: warns
  cause: The service account team/gone does not exist
  cases:
  - {object: SparkApplication team/lost}
- level: warns
  cause: These keys of pod templates mean nothing
  cases:
  - {object: SparkApplication team/idle, detail: 'spec.driver.template.sepc: unknown field; did you mean spec?'}
- level: warns
  cause: These stored keys mean nothing, and Stoker's CRDs drop them
  cases:
  - {object: SparkApplication team/idle, detail: 'spec.volumes[0].emptydir: unknown field; did you mean emptyDir?'}
- level: warns
  cause: 'spec.failureRetries: has no effect; use restartPolicy.onFailureRetries'
  cases:
  - {object: SparkApplication team/idle}
