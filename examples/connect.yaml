# A Spark Connect server with one executor, at sc://connect-server:15002 inside the cluster.
apiVersion: sparkoperator.k8s.io/v1alpha1
kind: SparkConnect
metadata:
  name: connect
spec:
  image: spark:4.0.4-python3
  sparkVersion: 4.0.4
  server:
    memory: 512m
    template:
      spec:
        serviceAccountName: spark
  executor:
    instances: 1
    memory: 512m
