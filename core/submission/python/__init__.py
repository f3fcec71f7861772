"""A Python job's packages and code, which an init container prepares once for all of its pods."""
