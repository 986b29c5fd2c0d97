"""Splits, metrics, intervals and comparisons. Sees arrays only."""
