"""The controller loop: caches, the work queue and election, written against ports."""
