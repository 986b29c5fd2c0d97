"""mcmo predict"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from mcmo import report
from mcmo.base import InputError, check_outputs
from mcmo.cli.commands.extract import (
    SOME_FAILED,
    add_cohort_arguments,
    add_region_arguments,
    cohort_from,
    print_failures,
)
from mcmo.cli.jobs import add_job_arguments, workers
from mcmo.cli.output import add_output_arguments, print_json, print_notes, progress_from
from mcmo.cli.predictions import print_case, print_cases
from mcmo.features import is_unenhanced
from mcmo.model import BUILTIN_KIDNEY, PREDICTIONS, Model, load_model, load_regions, model_path, to_frame
from mcmo.report import CasePage
from mcmo.tables import loose_name

if TYPE_CHECKING:
    from mcmo.cohort import Failure
    from mcmo.model import ListedTumour


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help=f"a model file, or {BUILTIN_KIDNEY}")
    parser.add_argument("image", nargs="?", metavar="IMAGE", help="a CT file or DICOM folder")
    parser.add_argument("mask", nargs="?", metavar="MASK", help="its segmentation")
    add_region_arguments(parser)
    add_cohort_arguments(parser)
    parser.add_argument("--table", metavar="TABLE", help="predict every row of a feature table")
    one = parser.add_argument_group("one scan")
    one.add_argument("--case-id", metavar="ID", help="what to call the case in the output (default: case)")
    one.add_argument("--phase", help="the scan's contrast phase, to check against the model's")
    one.add_argument(
        "--scan",
        action="append",
        nargs="+",
        metavar=("PHASE CT", "MASK"),
        help="another phase, for a model of several; without a mask of its own it takes the first outline",
    )
    one.add_argument(
        "--clinical", action="append", metavar="NAME=VALUE", help="a variable that the model needs"
    )
    parser.add_argument(
        "--thresholds", type=float, nargs=2, metavar=("SENS", "SPEC"), help="use another operating point"
    )
    parser.add_argument("-o", "--output", metavar="CSV", help="also write the predictions as a table")
    parser.add_argument("--report", metavar="HTML", help="write the case report")
    add_job_arguments(parser)
    add_output_arguments(parser)


def run(arguments: Namespace) -> int:
    _check(arguments)
    model = load_model(arguments.model)
    if arguments.thresholds:
        model = model.with_thresholds(*arguments.thresholds)
    failures: list[Failure] = []
    if arguments.table:
        pages = _predict_table(model, arguments)
    elif arguments.cohort:
        pages, failures = _predict_cohort(model, arguments)
    else:
        pages = [_predict_one(model, arguments)]
    if pages:
        _write_files(model, pages, arguments)
    if arguments.json:
        print_json([record for page in pages for record in page.case.to_json(model.checksum)])
    elif arguments.image:
        print_case(model, pages[0].case.predictions)
    else:
        print_cases(model, (page.case for page in pages))
    print_failures(failures)
    return SOME_FAILED if failures else 0


def _check(arguments: Namespace) -> None:
    sources = [arguments.image, arguments.cohort, arguments.table]
    if sum(map(bool, sources)) != 1 or bool(arguments.image) != bool(arguments.mask):
        raise InputError("Give one thing to predict: IMAGE and MASK, or --cohort, or --table.")
    if not arguments.image and (arguments.case_id or arguments.phase or arguments.clinical or arguments.scan):
        raise InputError(
            "--case-id, --phase, --scan and --clinical are for one scan. Lists and tables have columns."
        )
    if arguments.table and (arguments.segment or arguments.lesion or arguments.kidney):
        raise InputError(
            "--segment, --lesion and --kidney choose what to measure. A table is measured already."
        )
    inputs = [model_path(arguments.model), arguments.mask, *sources]
    if arguments.cohort:
        from mcmo.cohort import list_in  # one scan is predicted without pandas

        inputs.append(list_in(arguments.cohort))
    page_kind = report.CASE_REPORT if arguments.report else None  # Jinja2 is loaded only for a report
    check_outputs([(arguments.output, PREDICTIONS), (arguments.report, page_kind)], inputs)


def _predict_one(model: Model, arguments: Namespace) -> CasePage:
    clinical = _clinical_values(model, arguments.clinical or [])
    images, masks = _scans(model, arguments)
    regions = load_regions(
        model,
        images,
        masks,
        arguments.segment,
        lesion=arguments.lesion,
        kidney=arguments.kidney,
        context_mm=_context_mm(bool(arguments.report)),
    )
    result = model.predict_region(regions, clinical=clinical, progress=progress_from(arguments))
    _print_new_notes(model, result.notes)
    case = result.named(arguments.case_id or "case", {"phase": ",".join(images)} if arguments.phase else {})
    return CasePage.of(result, case) if arguments.report else CasePage(case)


def _clinical_values(model: Model, pairs: list[str]) -> dict[str, str]:
    names = [variable.name for variable in model.clinical]
    known, values = set(map(loose_name, [*names, *model.scanners])), {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or loose_name(name) not in known:
            needed = ", ".join(f"{name}=VALUE" for name in names) or "no variables"
            raise InputError(f"--clinical {pair} is not something that this model takes. It takes {needed}.")
        values[name] = value
    return values


def _scans(model: Model, arguments: Namespace) -> tuple[dict[str, str], dict[str, str]]:
    """The CTs and the outlines, by phase."""
    if len(model.phases) > 1 and not (arguments.phase and arguments.scan):
        first, *others = sorted(model.phases, key=is_unenhanced)  # tumours are outlined with contrast
        example = " ".join(f"--scan {phase} CT" for phase in others)
        raise InputError(f"{model.name} needs several phases. Give IMAGE MASK --phase {first} {example}.")
    if len(model.phases) < 2 and arguments.scan:
        raise InputError(f"--scan is for a model of several phases, and {model.name} takes one scan.")
    images, masks = {arguments.phase or "": arguments.image}, {arguments.phase or "": arguments.mask}
    for phase, *files in arguments.scan or ():
        if len(files) not in (1, 2) or phase in images:
            raise InputError(
                f"--scan takes a new phase, its CT and perhaps its mask: --scan {phase} CT [MASK]."
            )
        images[phase] = files[0]
        if len(files) == 2:
            masks[phase] = files[1]
    return images, masks


def _predict_listed(model: Model, tumour: "ListedTumour", *, pictured: bool) -> CasePage:
    from mcmo.model import predict_listed

    result, case = predict_listed(model, tumour, _context_mm(pictured))
    return CasePage.of(result, case) if pictured else CasePage(case)


def _context_mm(pictured: bool) -> float:
    return report.CONTEXT_MM if pictured else 0.0


def _predict_table(model: Model, arguments: Namespace) -> list[CasePage]:
    from mcmo.model import predict_table  # one scan is predicted without pandas

    cases, notes = predict_table(model, arguments.table, progress_from(arguments))
    _print_new_notes(model, notes)
    return [CasePage(case) for case in cases]


def _predict_cohort(model: Model, arguments: Namespace) -> "tuple[list[CasePage], list[Failure]]":
    from mcmo.cohort import Failure, run_cases  # one scan is predicted without joblib
    from mcmo.model import listed_tumours

    model.scan_settings()
    progress = progress_from(arguments)
    cohort = cohort_from(arguments)
    print_notes(cohort.notes)
    tumours = listed_tumours(model, cohort.included)
    work = partial(_predict_listed, model, pictured=bool(arguments.report))
    with workers(arguments) as n_jobs:
        running = run_cases(work, tumours, n_jobs=n_jobs, stage="Predicting", progress=progress)
        outcomes = [outcome for _, outcome in running]
    return [o for o in outcomes if isinstance(o, CasePage)], [o for o in outcomes if isinstance(o, Failure)]


def _print_new_notes(model: Model, notes: Iterable[str]) -> None:
    """The model's own are in its description, and in each JSON record."""
    print_notes(note for note in notes if note not in model.notes)


def _write_files(model: Model, pages: list[CasePage], arguments: Namespace) -> None:
    if arguments.output:
        from mcmo.tables import write_csv

        frame = to_frame(page.case for page in pages)
        write_csv(arguments.output, frame.assign(notes=frame["notes"].map(report.in_words)))
    if arguments.report:
        report.write_case_pages(model, pages, arguments.report)
