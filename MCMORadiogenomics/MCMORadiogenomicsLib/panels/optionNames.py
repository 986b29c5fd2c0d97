"""The engine's messages name command-line options. In the side panel they should name its controls."""

import re

_CONTROLS = {
    "--clinical": "'Combine with' under Train",
    "--gene": "'Genes' under Cohort",
    "--keep-patient-ids": "'Ids' under Extraction settings",
    "--labels": "'Labels' under Cohort",
    "--min-icc": "'Least ICC'",
    "--phase": "'Phase' under Train",
    "--pyradiomics-params": "a parameter file in 'Measured with' under Cohort",
    "--save-list": "the list that is saved beside the table",
    "--segment": "'Segment' under Extraction settings",
    "--sequenced": "'Sequenced'",
    "--stability": "'Stability' under Extraction settings",
}


def withControlNames(message: str) -> str:
    return re.sub(r"(?<!\S)--[a-z-]+", lambda option: _CONTROLS.get(option[0], option[0]), message)
