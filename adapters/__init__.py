"""Thin input and output: the Kubernetes API, the clock, metrics, HTTP endpoints and files."""
