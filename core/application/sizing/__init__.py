"""Advice on a job's memory and executors, and the runs that take it."""
