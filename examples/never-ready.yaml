# No node fits its executors, so it is requeued twice and then fails. Try `stoker explain` on it.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: never-ready
  annotations:
    stoker.dev/pods-ready-timeout: 45s
    stoker.dev/requeue-backoff-base: 5s
    stoker.dev/requeue-backoff-limit: "2"
spec:
  type: Python
  image: spark:4.0.4-python3
  mainApplicationFile: local:///opt/spark/examples/src/main/python/pi.py
  driver: {memory: 512m, serviceAccount: spark}
  executor:
    instances: 2
    memory: 512m
    nodeSelector: {pool: gpu}
