"""``mcmo extract``: the features of one tumour, or a cohort's feature table."""

import math
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mcmo import report
from mcmo.base import InputError, check_outputs
from mcmo.cli.jobs import add_job_arguments, workers
from mcmo.cli.output import add_output_arguments, print_json, print_notes, print_table, progress_from
from mcmo.cli.settings import add_settings_arguments, settings_from
from mcmo.features import FeatureSettings, describe_feature

if TYPE_CHECKING:  # one case must be measured without pandas and joblib
    from mcmo.cohort import Cohort, Extraction, Failure

SOME_FAILED = 1
_COHORT_OPTIONS = ("output", "report", "keep", "stability", "save_list", "keep_patient_ids")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "image", nargs="?", metavar="IMAGE", help="a CT: NIfTI, NRRD, MetaImage or DICOM folder"
    )
    parser.add_argument(
        "mask", nargs="?", metavar="MASK", help="a label map, .seg.nrrd, DICOM SEG or RTSTRUCT"
    )
    add_region_arguments(parser)
    add_cohort_arguments(parser)
    parser.add_argument(
        "-o", "--output", metavar="CSV", help="the cohort's feature table; run again to resume"
    )
    parser.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="COLUMN",
        help="carry a column of the list into the table, though it could identify patients",
    )
    parser.add_argument("--report", metavar="HTML", help="write a contact sheet of the cohort's outlines")
    parser.add_argument(
        "--stability", action="store_true", help="also measure small changes of each contour, for --min-icc"
    )
    parser.add_argument(
        "--save-list", metavar="CSV", help="write the cases found in a folder as a cohort list"
    )
    add_settings_arguments(parser)
    add_job_arguments(parser)
    add_output_arguments(parser)


def add_region_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--segment", metavar="S", help="the tumour's name or label value")
    parser.add_argument(
        "--lesion", metavar="N|all", help="which of several tumours in the segment (default: 1, the largest)"
    )
    parser.add_argument(
        "--kidney", metavar="S", help="the kidney's name or label value, for the renal measures"
    )


def add_cohort_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--cohort", metavar="LIST_OR_FOLDER", help="a cohort list, or a folder of cases")
    parser.add_argument(
        "--keep-patient-ids",
        action="store_true",
        help="name cases by DICOM patient id even if the files are not de-identified",
    )


def cohort_from(arguments: Namespace) -> "Cohort":
    from mcmo.cohort import find_cases

    return find_cases(
        arguments.cohort,
        arguments.segment,
        lesion=arguments.lesion,
        kidney=arguments.kidney,
        keep_patient_ids=arguments.keep_patient_ids,
        progress=progress_from(arguments),
    )


def print_failures(failures: Sequence["Failure"]) -> None:
    for failure in failures:
        print(f"Failed: {failure.title or failure.case_id}: {failure.reason}", file=sys.stderr)


def run(arguments: Namespace) -> int:
    settings = settings_from(arguments)
    if arguments.kidney and not (settings and settings.needs_kidney) and not arguments.save_list:
        print_notes(["Only the renal measures use --kidney. For those, add --families renal."])
    if arguments.cohort and not arguments.image:
        return _run_cohort(arguments, settings)
    if arguments.cohort or not arguments.mask:
        raise InputError("Give either IMAGE and MASK, or --cohort LIST_OR_FOLDER with -o features.csv.")
    misplaced = [name for name in _COHORT_OPTIONS if getattr(arguments, name)]
    if misplaced:
        raise InputError(
            f"--{misplaced[0].replace('_', '-')} goes with --cohort. One case's features are printed; "
            "add --json for a form that programs read."
        )
    return _run_case(arguments, settings)


def _run_case(arguments: Namespace, settings: FeatureSettings | None) -> int:
    from mcmo.features import extract_features

    features = extract_features(
        arguments.image,
        arguments.mask,
        arguments.segment,
        settings,
        lesion=arguments.lesion,
        kidney=arguments.kidney,
        progress=progress_from(arguments),
    )
    print_notes(features.notes)
    if arguments.json:
        values = {name: value if math.isfinite(value) else None for name, value in features.items()}
        print_json({"features": values, "notes": features.notes})
    else:
        print_table([(name, f"{value:.10g}", _in_words(name, value)) for name, value in features.items()])
    return 0


def _in_words(name: str, value: float) -> str:
    """A renal measure as a radiologist reads it. The name and the number before it stay for scripts."""
    feature = describe_feature(name)
    return f"{feature.title}: {feature.show(value)}" if feature and feature.family == "renal" else ""


def _run_cohort(arguments: Namespace, settings: FeatureSettings | None) -> int:
    from mcmo.cohort import extract_cohort, without_identity, write_case_list

    _check_outputs(arguments)
    cohort = cohort_from(arguments)
    if arguments.save_list:
        saved = without_identity(cohort, arguments.keep)
        write_case_list(arguments.save_list, saved.cases)
    if not arguments.output:
        print_notes(saved.notes)
        if arguments.json:
            print_json({"cohort_list": arguments.save_list, "cases": len(cohort.cases), "notes": saved.notes})
        else:
            print(f"Wrote {arguments.save_list}: {len(cohort.cases)} cases.")
        return 0

    with workers(arguments) as n_jobs:
        extraction = extract_cohort(
            cohort,
            arguments.output,
            settings=settings,
            keep=arguments.keep,
            stability=arguments.stability,
            preview=report.PREVIEW if arguments.report else None,
            n_jobs=n_jobs,
            progress=progress_from(arguments),
        )
    if arguments.report:
        report.write_contact_sheet(extraction, arguments.report)
    _print_extraction(extraction, arguments)
    return SOME_FAILED if extraction.failures else 0


def _check_outputs(arguments: Namespace) -> None:
    from mcmo.cohort import check_table_output, list_in

    if not (arguments.output or arguments.save_list) or (arguments.report and not arguments.output):
        raise InputError("Say where to write the feature table, as in -o features.csv.")
    sheet = report.CONTACT_SHEET if arguments.report else None
    outputs = [(arguments.output, None), (arguments.save_list, None), (arguments.report, sheet)]
    check_outputs(outputs, [list_in(arguments.cohort), arguments.pyradiomics_params])
    if arguments.output:
        check_table_output(arguments.output, arguments.cohort)
    if arguments.save_list and Path(arguments.save_list).exists():
        raise InputError(f"{arguments.save_list} exists, and may hold your edits. Choose another name.")


def _print_extraction(extraction: "Extraction", arguments: Namespace) -> None:
    print_notes(extraction.notes)
    print_failures(extraction.failures)
    counts = {
        "cases": len(extraction.measured) + len(extraction.failed) + len(extraction.excluded),
        "measured": len(extraction.measured),
        "reused": extraction.reused,
        "excluded": len(extraction.excluded),
    }
    if arguments.json:
        files = {"table": arguments.output, "report": arguments.report}
        failures = [{"case_id": failure.case_id, "reason": failure.reason} for failure in extraction.failures]
        print_json({**files, **counts, "failures": failures, "notes": extraction.notes})
        return
    reused = f" ({extraction.reused} of them in an earlier run)" if extraction.reused else ""
    print(
        f"Wrote {arguments.output}: {counts['measured']} measured{reused}, "
        f"{len(extraction.failures)} failed, {counts['excluded']} excluded."
    )
    if arguments.report:
        print(f"Check the outlines in {arguments.report}.")
