"""The Kubernetes API: credentials, calls, watches and the Lease."""
