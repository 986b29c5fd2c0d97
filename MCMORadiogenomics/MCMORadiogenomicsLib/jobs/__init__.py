"""Long work, which runs as the `mcmo` command in a child process."""
