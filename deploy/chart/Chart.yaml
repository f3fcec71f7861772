apiVersion: v2
name: stoker
description: A Kubernetes operator for Apache Spark, with no JVM and no webhook
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [spark, operator]
