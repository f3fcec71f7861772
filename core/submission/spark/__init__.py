"""What `spark-submit` does in cluster mode, as pure functions: from a `Launch` to objects."""
