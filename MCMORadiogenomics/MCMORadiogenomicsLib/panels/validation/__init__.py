"""Validation: how the chosen model did, and the study behind it."""
