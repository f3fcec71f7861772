"""`python -m stoker.app` is the `stoker` command."""

from stoker.app.cli.main import main

main(prog_name="stoker")
