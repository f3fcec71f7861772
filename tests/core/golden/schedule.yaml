run:
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata:
    name: cron-1893456060
    namespace: team
    labels: {team: a, sparkoperator.k8s.io/scheduled-app-name: cron}
    annotations: {stoker.dev/rerun: '1', stoker.dev/scheduled-time: '2030-01-01T00:01:00Z'}
    ownerReferences:
    - {apiVersion: sparkoperator.k8s.io/v1beta2, kind: ScheduledSparkApplication, name: cron, uid: cron-uid, controller: true, blockOwnerDeletion: true}
  spec: {image: 'spark:4', mainApplicationFile: 'local:///job.py'}
everything: 'metadata.name: must be at most 63 lower-case letters, digits and ''-'', begin with a letter and not end in ''-'', such as daily-report; spec.schedule:
  expected 5 fields (minute, hour, day of month, month, day of week) such as "30 2 * * MON-FRI", found 1; spec.timeZone: "Mars" is not an IANA time zone
  such as Europe/Paris; spec.template.mode: must be one of client, cluster, as in "cluster"'
limits: 'spec.successfulRunHistoryLimit: must not be negative; spec.failedRunHistoryLimit: must not be negative'
a prefix: 'spec.schedule: "Mars" is not an IANA time zone such as Europe/Paris'
a label: 'metadata.labels[spark-version]: is a label that Spark keeps for itself; choose another key'
types: 'spec.schedule: must be text (in quotes, if it looks like a number or a boolean), as in "30 2 * * *"'
