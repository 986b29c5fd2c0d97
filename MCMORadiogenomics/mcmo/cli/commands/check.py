"""mcmo check: what training would use from a table and its labels."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from mcmo.base import counted, listed
from mcmo.cli.dataset import add_option_arguments, options_from
from mcmo.cli.output import add_output_arguments, print_json, print_notes, print_table, progress_from
from mcmo.cohort import is_stability
from mcmo.dataset import (
    Survey,
    clinical_columns,
    group_columns,
    join_note,
    other_labels,
    survey_dataset,
)
from mcmo.study import DATA, too_few

_COUNTS = ("matched", "mutant", "wild_type", "missing")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help="the feature table")
    add_option_arguments(parser, DATA)
    add_output_arguments(parser)


def run(arguments: Namespace) -> int:
    survey = survey_dataset(
        arguments.table, **options_from(arguments).for_dataset(), progress=progress_from(arguments)
    )
    summary = _summary(survey)
    if arguments.json:
        print_json(summary)
    else:
        _print_summary(summary)
        print_notes(summary["notes"])
    return 0


def _summary(survey: Survey) -> dict[str, Any]:
    dataset, selection = survey.dataset, survey.selection
    counts_in_words = {join_note(gene, report) for gene, report in dataset.join.items()}
    return {
        "problem": survey.problem,
        "rows": dataset.rows_read,
        "cases": len(dataset.case_ids),
        "patients": len(set(dataset.patient_ids)),
        "test_cases": int(dataset.is_test.sum()),
        "left_out": dict(dataset.flow),
        "features": len(dataset.feature_names),
        "settings": dataset.settings.describe() if dataset.settings else None,
        "synthetic": dataset.synthetic,
        "genes": {
            gene: asdict(report) | {"too_few": too_few(gene, dataset.labels[gene], dataset)}
            for gene, report in dataset.join.items()
        },
        "other_labels": {
            name: {count: getattr(outcome.report, count) for count in _COUNTS}
            | {"too_few": too_few(name, outcome.labels, dataset)}
            for name, outcome in other_labels(survey).items()
        },
        "phase": None if selection.phase_problem else dataset.phase,
        "phases": selection.phases,
        "needs_phase": selection.phase_problem is not None,
        "second_readers": [name for name in dataset.repeat_names if not is_stability(name)],
        "stability": any(map(is_stability, dataset.repeat_names)),
        "clinical_columns": clinical_columns(survey),
        "group_columns": group_columns(survey),
        "notes": [note for note in dataset.notes if note not in counts_in_words],
    }


def _print_summary(summary: dict[str, Any]) -> None:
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
        "For --clinical": list(summary["clinical_columns"]),
        "For --group": list(summary["group_columns"]),
    }
    print_table([(f"{title}:", listed(items, 12)) for title, items in facts.items() if items], indent="  ")
    if genes := summary["genes"]:
        print()
        counts = [(gene, *(str(report[count]) for count in _COUNTS)) for gene, report in genes.items()]
        print_table([("Gene", "Matched", "Mutant", "Wild type", "Missing"), *counts])
    for side, title in (("unmatched_cases", "the label files"), ("unmatched_labels", "the table")):
        genes_by_ids: dict[tuple[str, ...], list[str]] = {}
        for gene, report in genes.items():
            genes_by_ids.setdefault(report[side], []).append(gene)
        for ids, names in genes_by_ids.items():
            if ids:
                print(f"\nNot in {title} ({', '.join(names)}): {listed(ids, 20)}")
    for sentence in filter(None, (report["too_few"] for report in genes.values())):
        print(f"\n{sentence}")
    if summary["problem"]:
        print(f"\nNot ready to train. {summary['problem']}")
