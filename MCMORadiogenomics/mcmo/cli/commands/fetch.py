"""``mcmo fetch``: list or download a public cohort."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from mcmo.base import InputError, counted
from mcmo.cli.commands.extract import SOME_FAILED, print_failures
from mcmo.cli.output import add_output_arguments, print_json, print_notes, print_table, progress_from
from mcmo.labels import read_labels
from mcmo.samples import COLLECTIONS, PHASES, DownloadPlan, download, plan_download


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("collection", choices=COLLECTIONS, type=str.lower)
    parser.add_argument(
        "folder", metavar="FOLDER", help="where the scans and cohort.csv go; run again to resume"
    )
    parser.add_argument("--dry-run", action="store_true", help="only list the patients; uses no network")
    parser.add_argument("--yes", action="store_true", help="download without asking")
    parser.add_argument("--phase", choices=PHASES, type=str.lower, help="take only scans of this phase")
    parser.add_argument(
        "--labels",
        action="append",
        default=[],
        metavar="FILE",
        help="count the mutants in this mutation file",
    )
    parser.add_argument(
        "--gene", action="append", metavar="G", help="a gene to count (default: VHL, PBRM1 and BAP1)"
    )
    parser.add_argument(
        "--sequenced",
        metavar="FILE",
        help="a file of the sequenced samples, or `all`; they are wild type if a MAF lacks them",
    )
    add_output_arguments(parser)


def run(arguments: Namespace) -> int:
    if not (arguments.dry_run or arguments.yes or sys.stdin.isatty()):
        raise InputError("There is no terminal to ask on. See what --dry-run lists, then add --yes.")
    plan = plan_download(arguments.collection, arguments.phase)
    result = _description(plan, arguments)
    if arguments.dry_run:
        if arguments.json:
            print_json(result)
        else:
            _print_patients(result["patients"])
            print(f"\n{result['summary']}")
        print_notes(result["notes"])
        return 0

    print(result["summary"], file=sys.stderr)
    if not (arguments.yes or _agrees(f"\nDownload into {arguments.folder}? [y/N] ")):
        print("Nothing was downloaded.", file=sys.stderr)
        return 0
    done = download(plan, arguments.folder, progress=progress_from(arguments))
    notes = [f"{patient.case_id} is left out. {patient.reason}" for patient in done.unusable]
    print_notes(notes)
    print_failures(done.failures)
    if arguments.json:
        failures = [asdict(failure) for failure in done.failures]
        files = {"cohort_list": str(done.cohort_list), "cases": done.cases}
        print_json(result | files | {"failures": failures, "notes": notes})
    elif done.cases:
        print(f"{done.cohort_list} lists {counted(done.cases, 'patient')}. Measure them with:")
        print(f'  mcmo extract --cohort "{done.cohort_list}" -o features.csv --report outlines.html')
    return SOME_FAILED if done.failures or not done.cases else 0


def _description(plan: DownloadPlan, arguments: Namespace) -> dict[str, Any]:
    patients = [
        {
            "patient_id": expected.patient_id,
            "phase": expected.phase,
            "mask_source": expected.source.name,
            "size_mb": round(expected.image.size_mb + expected.mask.size_mb),
            "series": expected.image.uid,
            "confirmed": expected.certain,
        }
        for expected in plan.expected
    ]
    mutants = _mutants(plan, arguments) if arguments.labels else {}
    citations = plan.citations
    summary = [
        f"{plan.collection.upper()} has an outlined CT for up to {counted(len(patients), 'patient')}: "
        f"about {plan.size_mb / 1000:.1f} GB from the NCI Imaging Data Commons.",
        *(f"{gene}: {n['mutant']} mutant of {n['labelled']} with a call." for gene, n in mutants.items()),
        f"Licences: {', '.join(plan.licences)}. If you publish with this data, cite:",
        *(f"- {citation}" for citation in citations),
    ]
    unsure = sum(not patient["confirmed"] for patient in patients)
    note = (
        f"For {counted(unsure, 'patient')} (marked ?), only the outline's own file says which series of the "
        "study it is on, so the phase and size may change, and a few may prove unusable."
    )
    return {
        "collection": plan.collection,
        "patients": patients,
        "size_mb": round(plan.size_mb),
        "licences": plan.licences,
        "citations": citations,
        "mutants": mutants,
        "notes": [note] if unsure else [],
        "summary": "\n".join(summary),
    }


def _mutants(plan: DownloadPlan, arguments: Namespace) -> dict[str, dict[str, int]]:
    ours = read_labels(arguments.labels, arguments.gene or (), arguments.sequenced, patients=plan.patients)
    return {gene: {"mutant": int(ours[gene].sum()), "labelled": int(ours[gene].count())} for gene in ours}


def _print_patients(patients: list[dict[str, Any]]) -> None:
    rows = [
        (
            patient["patient_id"],
            (patient["phase"] or "not stated") + ("" if patient["confirmed"] else " ?"),
            patient["mask_source"],
            str(patient["size_mb"]),
            patient["series"],
        )
        for patient in patients
    ]
    print_table([("Patient", "Phase", "Outline", "MB", "CT series"), *rows])


def _agrees(question: str) -> bool:
    print(question, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
