"""A study's tables as text. The page, the CSV files and the command line all show these."""

import math
from dataclasses import dataclass

import numpy as np

from mcmo.learning import CLASSIFIER_NAMES
from mcmo.report.wording import metric_rows
from mcmo.study import CLINICAL_RIVALS, RIVAL_NAMES, Evaluation, Study
from mcmo.validation import METRIC_NAMES, Interval, confusion

_PAPER_METRICS = ("auc", "accuracy", "sensitivity", "specificity", "sim_sensitivity", "sim_specificity")


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    rows: list[list[str]]
    """The header, then the body."""
    caption: str = ""


def number(value: float, spec: str = ".2f") -> str:
    return "not defined" if math.isnan(value) else format(value, spec)


def p_value(value: float) -> str:
    return "under 0.001" if value < 0.001 else number(value, ".3f")


def performance_table(study: Study) -> Table:
    results = {}
    for gene, evaluation in study.items():
        results[gene] = evaluation.validation
        if evaluation.test:
            results[f"{gene}, test set"] = evaluation.test
    caption = (
        "Held-out cases only. The two similarity scores reward confidence even when it is misplaced, so read "
        "them with sensitivity, specificity and the Brier score (lower is better)."
    )
    return Table("performance", "Performance", metric_rows(results), caption)


def flow_table(study: Study) -> Table:
    cohort = study.cohort
    rows = [["Step", "Count"], ["Rows in the table", str(cohort.rows_read)]]
    rows += [[f"Left out: {reason}", str(count)] for reason, count in cohort.left_out]
    rows.append(["Cases (patients) in the study", f"{cohort.cases} ({cohort.patients})"])
    for gene, evaluation in study.items():
        used, tested = len(evaluation.case_ids), len(evaluation.test_case_ids)
        if unused := cohort.cases - used - tested:
            rows.append([f"{gene}: no label, or not used", str(unused)])
        rows.append(
            [f"{gene}: {'tested' if study.tested_model else 'trained and cross-validated'}", str(used)]
        )
        if tested:
            rows.append([f"{gene}: held out as the test set", str(tested)])
    return Table("flow", "Patient flow", rows)


def site_effects_table(study: Study) -> Table:
    rows = [["Column", "Levels", "Features that differ", "Non-shape features that differ"]]
    rows += [
        [
            name,
            str(e.levels),
            f"{e.differing} of {e.tested}",
            f"{e.non_shape_differing} of {e.non_shape_tested}",
        ]
        for name, e in study.cohort.site_effects.items()
    ]
    caption = "Kruskal-Wallis tests before any harmonisation, at a false discovery rate of 5%."
    return Table("site-effects", "Features by site and scanner", rows, caption)


def agreement_table(study: Study) -> Table:
    rows = [["Feature", "ICC(2,1)"]]
    if agreement := study.cohort.agreement:
        order = np.argsort(agreement.icc, kind="stable")
        rows += [[study.cohort.feature_names[i], number(agreement.icc[i], ".3f")] for i in order]
    return Table(
        "agreement", "Each feature's agreement between readings", rows, "The least reproducible first."
    )


def characteristics_table(evaluation: Evaluation) -> Table:
    mutants, cases = evaluation.validation.mutants, evaluation.validation.cases
    rows = [["Variable", "Level", f"Mutant (n = {mutants})", f"Wild type (n = {cases - mutants})", "p"]]
    for item in evaluation.characteristics:
        first, *others = item.rows
        rows += [
            [item.name, *first, "" if math.isnan(item.p_value) else p_value(item.p_value)],
            *(["", *row, ""] for row in others),
        ]
    caption = "Rank test for numbers; Fisher's exact test for two categories, else the chi-squared test."
    return Table("characteristics", "Baseline characteristics", rows, caption)


def confusion_table(evaluation: Evaluation) -> Table:
    validation = evaluation.validation
    cells = confusion(validation.folds.labels, validation.scores)
    flagged = confusion(validation.folds.labels, validation.scores, validation.unlike)

    def cell(name: str) -> str:
        return f"{round(getattr(cells, name), 1):g} [{round(getattr(flagged, name), 1):g}]"

    rows = [
        ["Call", "Mutant", "Wild type", "Predictive value"],
        ["Screens positive", cell("true_positive"), cell("false_positive"), f"{validation.metrics['ppv']}"],
        ["Screens negative", cell("false_negative"), cell("true_negative"), f"{validation.metrics['npv']}"],
    ]
    caption = (
        "Cases, as a mean over the rounds. No case is set aside as indeterminate: each counts by its score, "
        "here and in every other figure. In brackets are those among them that prediction would call "
        "indeterminate for being unlike the training cases."
    )
    if validation.folds.refitted and not validation.beats_chance:
        caption += " As this model is not shown to beat chance, prediction calls every case indeterminate."
    return Table("confusion", "Confusion matrix", rows, caption)


def comparison_table(evaluation: Evaluation) -> Table:
    combined = "clinical" in evaluation.rivals
    rows = [["Model", "AUC", "Lead over it", "Finding", "Unpaired t-test p (optimistic)"]]
    if evaluation.rivals:
        rows.append([_own_name(evaluation), f"{evaluation.auc}", "", "", ""])
    for name, rival in evaluation.rivals.items():
        c = rival.comparison
        ours = "combined" if name in CLINICAL_RIVALS else "MCMO"
        finding = "cannot tell" if c.outcome == "unclear" else f"{ours} is {c.outcome}"
        lead = f"{c.advantage['auc']:+.3f}"
        rows.append([RIVAL_NAMES[name], f"{c.metrics['auc']}", lead, finding, p_value(c.unpaired_p)])
    caption = (
        "All on the same folds. The lead is the paired difference in AUC, and the finding rests on its 95% "
        "interval, with no correction for the number of comparisons. The t-test is the one that Chen et al. "
        "used. It takes the rounds to be independent, which they are not, so it finds differences too "
        "readily."
    )
    if combined:
        caption += " The clinical and image models stand against the combined one"
        caption += (
            ", and the rest against the image model."
            if set(evaluation.rivals) - set(CLINICAL_RIVALS)
            else "."
        )
    return Table("comparison", "Comparison with other models", rows, caption)


def training_table(evaluation: Evaluation) -> Table:
    def row(name: str, training: dict[str, float], held_out: dict[str, Interval]) -> list[str]:
        pairs = (f"{number(training[m])} / {number(held_out[m].mean)}" for m in _PAPER_METRICS)
        return [name, *pairs, number(held_out["brier"].mean, ".3f")]

    rows = [["Model", *(METRIC_NAMES[metric] for metric in (*_PAPER_METRICS, "brier"))]]
    if evaluation.rivals:
        rows.append(row(_own_name(evaluation), evaluation.training, evaluation.metrics))
    rows += [row(RIVAL_NAMES[n], r.training, r.comparison.metrics) for n, r in evaluation.rivals.items()]
    caption = (
        "Training / held out; the Brier score is held out. Training figures are no evidence of performance."
    )
    return Table("training", "Training and validation figures", rows, caption)


def sites_table(evaluation: Evaluation) -> Table:
    rows = [["Column", "AUC of the column alone", "Model's AUC within one level"]]
    rows += [[name, f"{check.alone}", f"{check.within}"] for name, check in evaluation.sites.items()]
    return Table("sites", "Does the site or scanner predict the label?", rows)


def subgroups_table(evaluation: Evaluation) -> Table:
    shown = ("auc", "sensitivity", "specificity")
    rows = [["Variable", "Subgroup", "Cases (mutant)", *(METRIC_NAMES[metric] for metric in shown)]]
    rows += [
        [column, name, f"{group.cases} ({group.mutants})", *(f"{group.metrics[metric]}" for metric in shown)]
        for column, groups in evaluation.subgroups.items()
        for name, group in groups.items()
    ]
    return Table(
        "subgroups", "Results by subgroup", rows, "The same held-out scores, with no model refitted."
    )


def classifiers_table(evaluation: Evaluation) -> Table:
    rows = [["Classifier", "Weight", "Features selected", "Stability across folds"]]
    if selection := evaluation.selection:
        parts = zip(
            CLASSIFIER_NAMES.values(), selection.weights, selection.selected, selection.stability, strict=True
        )
        rows += [
            [name, number(weight), str(mask.sum()), number(stability)]
            for name, weight, mask, stability in parts
        ]
    caption = (
        "Stability is Nogueira's index: 1 if every fold selects the same features, about 0 if at random."
    )
    return Table("classifiers", "The six classifiers", rows, caption)


def features_table(study: Study, evaluation: Evaluation) -> Table:
    rows = [["Feature", "Selected by", "Share of folds", "t-test p", "Corrected"]]
    if selection := evaluation.selection:
        for feature in selection.ranking:
            chose = selection.selected[:, feature]
            by = "all six" if chose.all() else ", ".join(np.array(list(CLASSIFIER_NAMES))[chose])
            tests = (p_value(selection.p_values[feature]), p_value(selection.q_values[feature]))
            rows.append(
                [
                    study.cohort.feature_names[feature],
                    by,
                    f"{selection.frequency[:, feature].mean():.0%}",
                    *tests,
                ]
            )
    caption = (
        "Selected in the fit on every training case; the share of folds is a mean over the six classifiers. "
        "Welch's t-tests are corrected by Benjamini and Hochberg's method over all features, selected or not."
    )
    return Table("features", "Selected features", rows, caption)


def cohort_tables(study: Study) -> dict[str, Table]:
    return _with_rows(
        performance_table(study), flow_table(study), site_effects_table(study), agreement_table(study)
    )


def gene_tables(study: Study, evaluation: Evaluation) -> dict[str, Table]:
    makers = (
        confusion_table,
        comparison_table,
        training_table,
        sites_table,
        subgroups_table,
        characteristics_table,
        classifiers_table,
    )
    return _with_rows(*(make(evaluation) for make in makers), features_table(study, evaluation))


def _with_rows(*tables: Table) -> dict[str, Table]:
    return {table.key: table for table in tables if len(table.rows) > 1}


def _own_name(evaluation: Evaluation) -> str:
    return "Clinical and image combined" if "clinical" in evaluation.rivals else "MCMO"
