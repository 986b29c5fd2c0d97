"""Classifiers, fusion, objectives, the immune search and the estimator. Sees arrays only."""
