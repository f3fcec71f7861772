"""SparkConnect: a long-lived Spark Connect server, its Service and its executors."""
