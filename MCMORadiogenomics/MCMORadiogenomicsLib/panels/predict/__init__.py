"""Predict: what a model says of the chosen tumour."""
