"""What `spark-submit` does in cluster mode, as pure functions: from its arguments to objects."""
