"""Case lists, feature tables, mutation files, and their join."""
