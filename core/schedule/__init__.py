"""The rules of a ScheduledSparkApplication."""
