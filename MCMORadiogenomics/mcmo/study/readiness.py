"""Whether labelled cases are enough to validate."""

from mcmo.learning import Cases, Plan

Options = Plan


def shortage(gene: str, cases: Cases) -> str | None:
    mutant, wild = (len(set(cases.patients[cases.labels == label])) for label in (True, False))
    counts = f"{mutant} mutant and {wild} wild type, where the minimum is 6 of each."
    return f"{gene} has too few patients to validate: {counts}" if min(mutant, wild) < 6 else None
