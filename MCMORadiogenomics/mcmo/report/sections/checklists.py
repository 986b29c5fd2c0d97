"""The items of the CLEAR and METRICS checklists that a run can answer."""

from mcmo.report.parts import Table
from mcmo.report.section import Section
from mcmo.report.sections.comparison import Comparison
from mcmo.report.sections.methods import Methods
from mcmo.report.sections.readings import Readings
from mcmo.study import Characteristics, Study

_NOT_DONE = "Not done."


class Checklists(Section):
    title = "Reporting checklists"
    place = 85

    def parts(self) -> list[Table]:
        return [_checklists(self.study)]


def _checklists(study: Study) -> Table:
    methods, options, results = Methods(study), study.options, list(study.values())
    external, settings_known = bool(study.tested_model), study.cohort.extraction is not None
    described = {
        item.name.casefold() for item in (results[0].finding(Characteristics) or Characteristics(())).columns
    }
    rivals = {name for result in results for name in result.rivals}
    sites = study.cohort.site_effects
    balance = "; ".join(f"{gene} {r.validation.mutants} of {r.validation.cases}" for gene, r in study.items())

    def see(table: str, present: object = True, otherwise: str = _NOT_DONE) -> str:
        return f"See '{table}'." if present else otherwise

    levels = ", ".join(f"{effect.levels} levels of {name}" for name, effect in sites.items())
    confounders = see("Does the site or scanner predict the label?", sites, "")
    # CLEAR's numbers, METRICS' numbers, the topic and the answer. An empty answer is left to the authors.
    items = [
        ("", "4", "More than one centre", f"The table has {levels}." if sites else ""),
        ("15", "18", "How the data was divided", methods.validation),
        ("16", "6", "Scan settings", see("Baseline characteristics", described & {"kvp", "kernel"}, "")),
        ("17", "", "Variables beside the image", ", ".join(options.clinical) or "None."),
        ("21-28", "11, 13", "Processing and features", methods.features if settings_known else ""),
        ("29", "", "Missing values", methods.missing),
        ("30", "", "Class balance", f"Mutant: {balance}. Classifiers used equal priors, with no resampling."),
        ("31", "", "Agreement between contours", Readings(study).methods() or _NOT_DONE),
        ("", "14", "Dropping unreliable features", methods.filtering or _NOT_DONE),
        ("32", "", "Scaling", methods.scaling),
        ("33", "15", "Reducing the features", methods.reduction),
        ("34", "", "The algorithm", "See the methods above."),
        ("35, 37", "", "Tuning and choosing the model", methods.tuning),
        ("36", "19", "Confounding", f"{confounders} {methods.harmonisation}".strip() or _NOT_DONE),
        ("38", "26", "A test set from the same source", see("Performance", any(r.test for r in results))),
        ("38", "27", "A test set from elsewhere", methods.validation if external else _NOT_DONE),
        ("39, 47", "20", "Measures of performance", "See 'Performance' and 'Confusion matrix'."),
        ("40", "21", "Uncertainty", methods.uncertainty),
        ("", "22", "Calibration", "See the calibration plot and the Brier score."),
        (
            "41",
            "25",
            "Comparison with simpler models",
            Comparison(study).methods() if "lasso" in rivals else _NOT_DONE,
        ),
        (
            "42, 48",
            "24",
            "Comparison without radiomics",
            see("Comparison with other models", rivals & {"clinical", "volume"}),
        ),
        ("43, 46", "", "What the model relies on", see("Selected features", not external, "")),
        ("44", "", "Who the patients were", see("Baseline characteristics", described, "")),
        ("45", "", "Who was left out", see("Patient flow")),
    ]
    header = ["CLEAR", "METRICS", "Topic", "In this study"]
    caption = (
        "Item numbers of CLEAR (Kocak et al. 2023) and METRICS (Kocak et al. 2024). Only you can answer the "
        "other items, such as ethics, eligibility, the reference standard, who drew the contours, and what "
        "you share."
    )
    return Table("checklists", "CLEAR and METRICS", header, [item for item in items if item[-1]], caption)
