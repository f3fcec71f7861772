"""Flags that several commands share, and those of `stoker run`."""
