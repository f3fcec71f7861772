"""What people are told. The command line and the metrics show these and add no rule."""
