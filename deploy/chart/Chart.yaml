apiVersion: v2
name: stoker
description: A Kubernetes operator for Apache Spark, with no JVM and no webhook
type: application
version: 0.2.0
appVersion: 0.2.0
keywords: [spark, operator]
