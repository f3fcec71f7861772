# Spark's own Pi example at 02:30 Paris time, with retries, never two at once.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: ScheduledSparkApplication
metadata:
  name: nightly
spec:
  schedule: "30 2 * * *"
  timeZone: Europe/Paris
  concurrencyPolicy: Forbid
  successfulRunHistoryLimit: 3
  template:
    type: Python
    image: spark:4.0.4-python3
    mainApplicationFile: local:///opt/spark/examples/src/main/python/pi.py
    restartPolicy: {type: OnFailure, onFailureRetries: 2}
    driver: {memory: 512m, serviceAccount: spark}
    executor: {instances: 2, memory: 512m}
