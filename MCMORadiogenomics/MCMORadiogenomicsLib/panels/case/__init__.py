"""Case: the CT and the tumour that Predict and Cohort work on."""
