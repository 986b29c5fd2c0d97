"""The model file, prediction and reliability."""
