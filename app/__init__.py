"""The loop, its ports, settings, the command line and the sandbox. Nothing here is public API."""
