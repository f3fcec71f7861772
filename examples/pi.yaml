# Pi on two executors. `stoker demo` runs this file.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: pi
spec:
  type: Python
  mode: cluster
  image: spark:4.0.4-python3
  sparkVersion: 4.0.4
  mainApplicationFile: local:///etc/job/pi.py
  sparkConf:
    # Start once both executors are there.
    spark.scheduler.minRegisteredResourcesRatio: "1"
  restartPolicy:
    type: Never
  driver:
    cores: 1
    memory: 512m
    serviceAccount: spark
    configMaps:
      - {name: pi-script, path: /etc/job}
  executor:
    instances: 2
    cores: 1
    memory: 512m
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: pi-script
data:
  pi.py: |
    from pyspark.sql import SparkSession

    spark = SparkSession.builder.getOrCreate()
    # The area of a circle, as the sum of thin strips.
    n = 2_000_000
    strips = spark.sparkContext.range(n, numSlices=8)
    area = strips.map(lambda i: 4 * (1 - ((i + 0.5) / n) ** 2) ** 0.5 / n).sum()
    print(f"Pi is roughly {area:.6f}")
    spark.stop()
