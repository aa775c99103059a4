"""What `init` and `doctor` do to the user's own files."""
