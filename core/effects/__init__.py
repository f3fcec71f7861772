"""Effects as data: steps, what their replies mean, and the pass that strings them together."""
