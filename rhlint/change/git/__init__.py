"""Changes read from a git repository."""
