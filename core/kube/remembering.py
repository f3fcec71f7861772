"""A bound on what the core's caches keep, since one spec may take a megabyte."""

LARGEST_REMEMBERED = 16 << 10
"""Bytes. Larger JSON is read anew each time, and is not held after its object has gone."""
