"""From a manifest to Kubernetes objects."""
