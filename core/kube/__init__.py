"""Kubernetes as decisions see it. Nothing here knows of a Spark operator's rules."""
