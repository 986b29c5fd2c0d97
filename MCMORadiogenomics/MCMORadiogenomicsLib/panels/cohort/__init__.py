"""Cohort: gather cases, extract their features, and join their labels."""
