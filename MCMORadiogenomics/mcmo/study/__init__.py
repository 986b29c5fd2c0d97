"""Training, evaluation, comparison and the study record."""
