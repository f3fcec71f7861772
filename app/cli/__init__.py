"""The `stoker` command: one module for each subcommand in `commands`, and what they share."""
