"""One module per subcommand, each with a `command`, imported only when it is used."""
