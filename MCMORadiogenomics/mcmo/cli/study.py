"""The flags and the output that train and evaluate share."""

import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from mcmo.base import FileKind, StrPath, check_outputs
from mcmo.cli.dataset import add_option_arguments
from mcmo.cli.jobs import add_job_arguments
from mcmo.cli.output import add_output_arguments, print_json, print_notes, print_table, progress_from
from mcmo.report import RESEARCH_ONLY, STUDY_REPORT, Table, export_study, parts_of, verdicts, write_report
from mcmo.study import Study

_SYNTHETIC = "The data is synthetic, so these results say nothing about patients."


def add_study_arguments(parser: ArgumentParser) -> None:
    add_option_arguments(parser)
    parser.add_argument("--report", metavar="HTML", help="write the study report")
    parser.add_argument("--export", metavar="FOLDER", help="write the figures, and the tables as CSV")
    add_job_arguments(parser)
    add_output_arguments(parser)


def check_study_outputs(
    arguments: Namespace, outputs: Sequence[tuple[StrPath | None, FileKind]], inputs: Sequence[StrPath | None]
) -> None:
    read = [
        arguments.table,
        *(arguments.labels or ()),
        arguments.sequenced,
        arguments.pyradiomics_params,
        *inputs,
    ]
    exported = arguments.export and Path(arguments.export, "performance.csv")
    check_outputs([*outputs, (arguments.report, STUDY_REPORT), (exported, None)], read)


def write_study_files(arguments: Namespace, study: Study) -> None:
    if arguments.report:
        write_report(study, arguments.report, progress_from(arguments))
    if arguments.export:
        export_study(study, arguments.export, progress_from(arguments))


def study_json(study: Study) -> dict[str, object]:
    shared = {"synthetic": study.cohort.synthetic, "notes": _notes(study)}
    return {
        name: study[name].to_json() | {"verdict": said} | shared for name, said in verdicts(study).items()
    }


def print_study(study: Study, as_json: bool) -> None:
    print_notes(_notes(study))
    if as_json:
        print_json(study_json(study))
        return
    main, *others = [
        part for part in parts_of(study) if isinstance(part, Table) and part.in_terminal and part.body
    ]
    print_table(main.rows)
    for sentences in verdicts(study).values():
        print("\n" + textwrap.fill(" ".join(sentences), 100, break_on_hyphens=False))
    for table in others:
        print(f"\n{table.title}")
        print_table(table.rows, indent="  ")
    print(f"\n{_SYNTHETIC} " if study.cohort.synthetic else "\n", RESEARCH_ONLY, sep="")


def _notes(study: Study) -> list[str]:
    return [_SYNTHETIC, *study.notes] if study.cohort.synthetic else list(study.notes)
