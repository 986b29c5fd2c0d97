from .run import extract_cohort as extract_cohort
