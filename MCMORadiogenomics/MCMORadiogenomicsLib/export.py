"""What leaves the scene for a file. A scene names its patient; none of this does."""

import json
import re
from dataclasses import replace
from pathlib import Path

from mcmo.base import InputError, StrPath, write_text
from mcmo.imaging import Region, named_like_organ, write_segment
from mcmo.model import CaseResult
from mcmo.report import write_case_report


def exportPaths(caseId: str, folder: StrPath) -> list[Path]:
    """The report, the JSON and the segment."""
    stem = re.sub(r"[^\w-]+", "_", caseId.strip()).strip("_")[:100]
    if not stem:
        raise InputError("The case id needs a letter or a digit. Type a study id, such as case-017.")
    return [Path(folder, f"{stem}{suffix}") for suffix in (".html", ".json", ".seg.nrrd")]


def exportResult(result: CaseResult, caseId: str, folder: StrPath) -> list[Path]:
    report, record, segment = paths = exportPaths(caseId, folder)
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
    return replace(region, segment_name=plain)


def anonymousResult(result: CaseResult) -> CaseResult:
    region = anonymousRegion(result.region)

    def renamed(sentences: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(
            s.replace(f"'{result.region.segment_name}'", f"'{region.segment_name}'") for s in sentences
        )

    predictions = {
        gene: replace(prediction, reasons=renamed(prediction.reasons), notes=renamed(prediction.notes))
        for gene, prediction in result.predictions.items()
    }
    region = replace(region, notes=renamed(region.notes))
    return replace(result, region=region, predictions=predictions, notes=renamed(result.notes))
