"""The commands that a person points at a cluster."""
