run:
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata:
    name: cron-1893456060
    namespace: team
    labels: {team: a, sparkoperator.k8s.io/scheduled-app-name: cron}
    annotations: {stoker.dev/rerun: '1', stoker.dev/scheduled-time: '2030-01-01T00:01:00Z', stoker.dev/scheduled-date: '2030-01-01', stoker.dev/unrecorded: start}
    ownerReferences:
    - {apiVersion: sparkoperator.k8s.io/v1beta2, kind: ScheduledSparkApplication, name: cron, uid: cron-uid, controller: true, blockOwnerDeletion: true}
  spec: {image: 'spark:4', mainApplicationFile: 'local:///job.py'}
everything: 'metadata.name: must be at most 63 lower-case letters, digits and ''-'', begin with a letter and not end in ''-'', such as daily-report; spec.schedule:
  expected 5 fields (minute, hour, day of month, month, day of week) such as "30 2 * * MON-FRI", found 1; spec.timeZone: "Mars" is not an IANA time zone
  such as Europe/Paris; spec.template.mode: must be one of client, cluster, as in "cluster"'
a prefix: 'spec.schedule: "Mars" is not an IANA time zone such as Europe/Paris'
a label: 'metadata.labels[spark-version]: is a label that Spark keeps for itself; choose another key'
types: 'spec.schedule: must be text (in quotes, if it looks like a number or a boolean), as in "30 2 * * *"'
scripts:
- apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata:
    name: my-job
    annotations: {stoker.dev/service-account-hint: guess}
  spec:
    type: Python
    mainApplicationFile: a/2_My Job_.py
    driver: {}
    executor: {}
- apiVersion: sparkoperator.k8s.io/v1beta2
  kind: ScheduledSparkApplication
  metadata: {name: job}
  spec:
    schedule: '@daily'
    timeZone: UTC
    concurrencyPolicy: Forbid
    template:
      type: Python
      mainApplicationFile: "\u6570.py"
      deps:
        pyFiles: [p]
      driver: {}
      executor: {}
- apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata: {name: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}
  spec:
    type: Python
    mainApplicationFile: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx_y.py
    driver: {}
    executor: {}
- apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata:
    name: given
    labels: {team: c}
    annotations: {stoker.dev/run-deadline: 2h, example.com/d: e}
  spec:
    type: Scala
    mainApplicationFile: a.jar
    mainClass: a.B
    sparkConf: {a: b}
    image: i
    arguments: [--day, '1']
    deps:
      files: [f]
      jars: [j]
      archives: [z]
      packages: ['a:b:1']
      excludePackages: ['c:d']
      repositories: ['https://r']
    restartPolicy: {type: OnFailure, onFailureRetries: 6}
    driver:
      serviceAccount: sa
      cores: 1
      memory: 2g
      env:
      - {name: A, value: $$(B)}
    executor:
      instances: 5
      cores: 3
      memory: 4g
      env:
      - {name: A, value: $$(B)}
explained:
  name: cron
  namespace: team
  state: Scheduled
  why: 'Run cron-1893456120 failed with DriverHeapOOM: bad 120'
  next: a run at 2030-01-01T00:04:00Z
  causes:
  - {cause: DriverHeapOOM, evidence: '', cure: 'Raise spec.driver.memory (not set), or collect and broadcast less data in the driver.'}
  events: []
  timetable: '* * * * * (UTC)'
  nextRun: '2030-01-01T00:04:00Z'
  lastSuccess: '2030-01-01T00:01:10Z'
  active: [cron-1893456180]
  recent:
  - {name: cron-1893456060, start: '2030-01-01T00:01:00Z', end: '2030-01-01T00:01:10Z'}
  - {name: cron-1893456120, start: '2030-01-01T00:02:00Z', end: '2030-01-01T00:02:10Z', cause: DriverHeapOOM}
  grown:
    fingerprint: f
    sizes:
      driver: {memory: 2g}
  runTicks: {cron-1893456060: '2030-01-01T00:01:00Z', cron-1893456120: '2030-01-01T00:02:00Z', cron-1893456180: '2030-01-01T00:03:00Z'}
  ticks:
  - {first: '2030-01-01T00:01:00Z', last: '2030-01-01T00:01:00Z', outcome: Succeeded, timetable: 7e953ab0}
  - {first: '2030-01-01T00:02:00Z', last: '2030-01-01T00:02:00Z', outcome: Failed, timetable: 7e953ab0}
  - {first: '2030-01-01T00:03:00Z', last: '2030-01-01T00:03:00Z', outcome: Running, timetable: 7e953ab0}
  unservedSince: null
  backfill: null
  usualSeconds: 0
  advice: null
triggered:
- apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata:
    namespace: team
    labels: {sparkoperator.k8s.io/scheduled-app-name: cron}
    annotations: {stoker.dev/scheduled-time: '2030-01-01T00:00:00Z', stoker.dev/triggered: 'true', stoker.dev/unrecorded: start}
    ownerReferences:
    - {apiVersion: sparkoperator.k8s.io/v1beta2, kind: ScheduledSparkApplication, name: cron, uid: cron-uid, controller: true, blockOwnerDeletion: true}
    generateName: cron-1893456000-
  spec: {image: 'spark:4', mainApplicationFile: 'local:///job.py'}
- apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata:
    namespace: team
    labels: {sparkoperator.k8s.io/scheduled-app-name: cron}
    annotations: {stoker.dev/scheduled-time: '2030-01-01T00:00:00Z', stoker.dev/triggered: 'true', stoker.dev/unrecorded: start, stoker.dev/past-tick: 'true'}
    ownerReferences:
    - {apiVersion: sparkoperator.k8s.io/v1beta2, kind: ScheduledSparkApplication, name: cron, uid: cron-uid, controller: true, blockOwnerDeletion: true}
    generateName: cron-1893456000-
  spec: {image: 'spark:4', mainApplicationFile: 'local:///job.py'}
ticks in words:
  Active: ['2030-01-06T00:00:00Z  cron-66ba03-1893888000']
  Runs: ['2030-01-02T00:00:00Z  cron-1893542400  Succeeded after 1s', '2030-01-03T00:00:00Z  cron-1893628800  Succeeded after 1s', '2030-01-04T00:00:00Z  cron-1893715200  SqlError
      after 1s', '2030-01-04T00:00:00Z  cron-66ba03-1893715200  Succeeded after 1s', '2030-01-07T00:00:00Z  cron-1893974400  Succeeded after 1s']
  Failed: []
  Missing: []
  Unknown: ['2030-01-05T00:00:00Z']
  Backfill: ['Backfill of 2030-01-02 to 2030-01-06 running: 1 succeeded, 0 failed, 3 skipped, 1 running', 'skipped 2030-01-02T00:00:00Z to 2030-01-03T00:00:00Z:
      Succeeded', 'skipped 2030-01-05T00:00:00Z: Unknown']
