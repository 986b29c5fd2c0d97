"""What leaves the scene for a file. A scene names its patient; none of this does."""

import json
import re
from dataclasses import replace
from pathlib import Path

from mcmo.base import FileKind, InputError, StrPath, check_outputs, write_text
from mcmo.features import Features
from mcmo.imaging import Region, named_like_organ, write_segment
from mcmo.model import CaseResult
from mcmo.report import CASE_REPORT, write_case_report

_RECORD = FileKind("an exported result", rb'\[\s*\{\s*"case_id":')


def exportPaths(caseId: str, folder: StrPath) -> list[Path]:
    """The report, the JSON and the segment."""
    stem = re.sub(r"[^\w-]+", "_", caseId.strip()).strip("_")[:100]
    if not stem:
        raise InputError("The case id needs a letter or a digit. Type a study id, such as case-017.")
    return [Path(folder, f"{stem}{suffix}") for suffix in (".html", ".json", ".seg.nrrd")]


def exportResult(result: CaseResult, caseId: str, folder: StrPath) -> list[Path]:
    report, record, segment = paths = exportPaths(caseId, folder)
    check_outputs([(report, CASE_REPORT), (record, _RECORD)])
    if segment.exists() and not record.exists():
        raise InputError(f"{segment} is not from an earlier export. Choose another folder or study id.")
    result = anonymousResult(result)
    write_case_report(result, caseId.strip(), report)
    write_text(record, json.dumps(result.to_json(caseId.strip()), indent=2, allow_nan=False) + "\n")
    write_segment(result.region, segment)
    return paths


def anonymousRegion(region: Region) -> Region:
    """People put patients' names into segment names, so only what was outlined is kept."""
    name = region.segment_name or ""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    plain = next(filter(named_like_organ, words)) if named_like_organ(name) else "Tumour"
    return replace(region, segment_name=plain, no_kidney="The kidney was not found.")


def anonymousResult(result: CaseResult) -> CaseResult:
    regions = {phase: anonymousRegion(region) for phase, region in result.regions.items()}
    before, after = result.region, anonymousRegion(result.region)

    def renamed(sentences: tuple[str, ...]) -> tuple[str, ...]:
        for old, new in (
            (before.no_kidney, after.no_kidney),
            (f"'{before.segment_name}'", f"'{after.segment_name}'"),
        ):
            sentences = tuple(sentence.replace(old, new) if old else sentence for sentence in sentences)
        return sentences

    predictions = {}
    for outcome, prediction in result.predictions.items():
        predictions[outcome] = replace(
            prediction, reasons=renamed(prediction.reasons), notes=renamed(prediction.notes)
        )
    regions = {phase: replace(region, notes=renamed(region.notes)) for phase, region in regions.items()}
    features = Features(result.features, renamed(result.features.notes))
    return replace(
        result, regions=regions, features=features, predictions=predictions, notes=renamed(result.notes)
    )
