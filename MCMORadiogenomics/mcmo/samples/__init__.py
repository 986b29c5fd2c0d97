"""The synthetic demonstration cohort, and public cohorts."""
