"""The pure core of Stoker."""
