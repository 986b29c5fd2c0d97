"""Measure: the tumour as a radiologist describes it, with no model."""
