"""Reading a running driver's REST API: its progress, its stalls and what it uses."""
