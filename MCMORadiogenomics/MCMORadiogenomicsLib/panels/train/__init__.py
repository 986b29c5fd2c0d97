"""Train: validate a model for each chosen outcome, then fit and save it."""
