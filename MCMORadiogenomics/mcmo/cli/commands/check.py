"""mcmo check: what training would use from a table and its labels."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

import numpy as np

from mcmo.base import Floats, counted, listed
from mcmo.cli.dataset import add_option_arguments, options_from
from mcmo.cli.output import add_output_arguments, print_json, print_notes, print_table, progress_from
from mcmo.cohort import RESERVED, Role, is_stability
from mcmo.dataset import (
    Dataset,
    Survey,
    clinical_columns,
    group_columns,
    join_note,
    other_labels,
    outcome_columns,
    survey_dataset,
    survival_columns,
)
from mcmo.study import DATA, too_few
from mcmo.validation import expected_width, patients_needed

_COUNTS = ("matched", "mutant", "wild_type", "missing")
_ROLE_TITLES = {
    Role.ID: "Ids",
    Role.BOOKKEEPING: "Bookkeeping",
    Role.PATIENT: "Patient or tumour",
    Role.SITE: "Site or scanner",
    Role.SCAN: "Scan",
    Role.UNKNOWN: "Not recognised",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help="the feature table")
    add_option_arguments(parser, DATA)
    add_output_arguments(parser)


def run(arguments: Namespace) -> int:
    options = options_from(arguments).for_dataset()
    summary = _summary(survey_dataset(arguments.table, **options, progress=progress_from(arguments)))
    if arguments.json:
        print_json(summary)
    else:
        _print_cases(summary)
        _print_outcomes(summary["genes"])
        if summary["problem"]:
            print(f"\nNot ready to train. {summary['problem']}")
        print_notes(summary["notes"])
    return 0


def _summary(survey: Survey) -> dict[str, Any]:
    dataset, selection = survey.dataset, survey.selection
    genes, others, counts_in_words = {}, {}, set()
    for name, report in dataset.join.items():
        classes = dataset.classes[name]
        genes[name] = asdict(report) | _prospects(name, dataset.labels[name], dataset)
        genes[name]["classes"] = asdict(classes)
        counts_in_words.add(join_note(name, report, classes))
    for name, outcome in other_labels(survey).items():
        others[name] = {count: getattr(outcome.report, count) for count in _COUNTS}
        others[name] |= {
            "too_few": too_few(name, outcome.labels, dataset),
            "classes": asdict(outcome.classes),
        }
    return {
        "problem": survey.problem,
        "rows": dataset.rows_read,
        "cases": len(dataset.case_ids),
        "patients": len(set(dataset.patient_ids)),
        "test_cases": int(dataset.is_test.sum()),
        "left_out": {entry.reason: entry.rows for entry in dataset.left_out},
        "chance_links": dataset.chance_links,
        "features": len(dataset.feature_names),
        "roles": dict.fromkeys(dataset.feature_names, "feature") | dataset.roles,
        "settings": dataset.settings.describe() if dataset.settings else None,
        "synthetic": dataset.synthetic,
        "genes": genes,
        "other_labels": others,
        "needs_sequenced": survey.needs_sequenced,
        "phase": None if selection.phase_problem else dataset.phase,
        "phases": selection.phases,
        "combinable_phases": selection.combinable_phases,
        "needs_phase": selection.phase_problem is not None,
        "second_readers": [name for name in dataset.repeat_names if not is_stability(name)],
        "stability": any(map(is_stability, dataset.repeat_names)),
        "clinical_columns": clinical_columns(survey),
        "group_columns": group_columns(survey),
        "outcome_columns": outcome_columns(survey),
        "survival": survival_columns(survey),
        "notes": [note for note in dataset.notes if note not in counts_in_words],
    }


def _prospects(name: str, labels: Floats, dataset: Dataset) -> dict[str, Any]:
    """What cross-validation on the training patients can show."""
    shortage = too_few(name, labels, dataset)
    if shortage:
        return {"too_few": shortage, "interval_width": None, "patients_needed": None}
    patients = np.array(dataset.patient_ids)
    positives, negatives = (len(set(patients[~dataset.is_test & (labels == label)])) for label in (1, 0))
    return {
        "too_few": None,
        "interval_width": expected_width(positives, negatives),
        "patients_needed": patients_needed(positives / (positives + negatives)),
    }


def _print_cases(summary: dict[str, Any]) -> None:
    print(
        f"{counted(summary['cases'], 'case')} of {counted(summary['patients'], 'patient')}, with "
        f"{counted(summary['features'], 'feature')}, from {counted(summary['rows'], 'row')}."
    )
    facts = {
        "Left out": [f"{reason} ({rows})" for reason, rows in summary["left_out"].items()],
        "Test set": [counted(summary["test_cases"], "case")] if summary["test_cases"] else [],
        "Phases": [f"{name} ({patients})" for name, patients in summary["phases"].items()],
        "Second readers": summary["second_readers"],
        "Other labels": list(summary["other_labels"]),
    }
    for name, role in summary["roles"].items():
        if role in _ROLE_TITLES and name not in RESERVED:
            facts.setdefault(_ROLE_TITLES[role], []).append(name)
    print_table([(f"{title}:", listed(items, 20)) for title, items in facts.items() if items], indent="  ")


def _print_outcomes(outcomes: dict[str, Any]) -> None:
    if not outcomes:
        return
    are_genes = all(report["classes"]["is_gene"] for report in outcomes.values())
    kind, *classes = ("Gene", "Mutant", "Wild type") if are_genes else ("Outcome", "Positive", "Negative")
    rows = [(kind, "Matched", *classes, "Missing", "AUC's interval", "Patients to show AUC 0.75")]
    for name, report in outcomes.items():
        width, needed = report["interval_width"], report["patients_needed"]
        prospects = (f"{width:.2f} wide", str(needed)) if needed else ("", "")
        rows.append((name, *(str(report[count]) for count in _COUNTS), *prospects))
    print()
    print_table(rows)
    for side, title in (("unmatched_cases", "the label files"), ("unmatched_labels", "the table")):
        names_by_ids: dict[tuple[str, ...], list[str]] = {}
        for name, report in outcomes.items():
            names_by_ids.setdefault(report[side], []).append(name)
        for ids, names in names_by_ids.items():
            if ids:
                print(f"\nNot in {title} ({', '.join(names)}): {listed(ids, 20)}")
    for report in outcomes.values():
        if report["too_few"]:
            print(f"\n{report['too_few']}")
