"""What `stoker submit` takes from a user's folder. The operator itself reads no such file."""
